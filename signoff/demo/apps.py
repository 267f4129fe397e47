from learning.app_config import SignoffApp


class DemoApp(SignoffApp):
    name = "signoff.demo"
    registers = ("loading", "removal", "views")
