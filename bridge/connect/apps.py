from learning.app_config import SignoffApp


class ConnectApp(SignoffApp):
    name = "bridge.connect"
    registers = ("briefing", "connecting", "panels", "repositories", "routes", "watching")
