from learning.app_config import SignoffApp


class NotebooksApp(SignoffApp):
    name = "bridge.notebooks"
    registers = ("watches", "reader", "removals", "panels")
