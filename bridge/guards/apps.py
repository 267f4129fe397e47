from foundation.app_config import SignoffApp


class GuardsApp(SignoffApp):
    name = "bridge.guards"
    registers = ("kind", "delivery", "panels", "proposals", "stops", "listeners")
