from foundation.app_config import SignoffApp


class ContextApp(SignoffApp):
    name = "bridge.context"
    registers = ("usage_log", "views", "listeners")
