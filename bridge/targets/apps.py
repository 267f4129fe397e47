from foundation.app_config import SignoffApp


class TargetsApp(SignoffApp):
    name = "bridge.targets"
    registers = ("cleanup", "jobs", "panels", "listeners")
