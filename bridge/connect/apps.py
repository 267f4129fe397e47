from foundation.app_config import SignoffApp


class ConnectApp(SignoffApp):
    name = "bridge.connect"
    registers = ("briefing", "panels", "repositories", "routes", "watcher", "listeners")
