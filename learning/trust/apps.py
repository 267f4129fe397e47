from learning.app_config import SignoffApp


class TrustApp(SignoffApp):
    name = "learning.trust"
    registers = ("outcomes", "standing", "uses", "panels")
