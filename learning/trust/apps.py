from foundation.app_config import SignoffApp


class TrustApp(SignoffApp):
    name = "learning.trust"
    registers = ("panels", "transitions", "uses", "settlement", "listeners")
