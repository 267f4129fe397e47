from learning.app_config import SignoffApp


class GuardsApp(SignoffApp):
    name = "bridge.guards"
    registers = ("kind", "lifecycle", "delivery", "stops", "proposals", "panels")
