from foundation.app_config import SignoffApp


class NotebooksApp(SignoffApp):
    name = "bridge.own_memories"
    label = "notebooks"
    registers = ("grounds", "panels", "removals", "watcher", "listeners")
