from foundation.app_config import SignoffApp


class MemoriesApp(SignoffApp):
    name = "features.memory_audit"
    label = "memories"
    registers = ("kind", "audits", "panels", "listeners")
