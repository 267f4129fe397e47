from foundation.app_config import SignoffApp


class DemoApp(SignoffApp):
    name = "signoff.demo"
    registers = ("loader", "removal", "views", "listeners")
