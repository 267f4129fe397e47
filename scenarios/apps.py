from learning.app_config import SignoffApp


class ScenariosApp(SignoffApp):
    name = "scenarios"
    registers = (
        "kind",
        "centres",
        "fallback",
        "panels",
        "discovery.mining",
        "discovery.forgetting",
        "methodologies.kind",
        "reflection.stages",
    )
