from foundation.app_config import SignoffApp


class ScenariosApp(SignoffApp):
    name = "scenarios"
    registers = (
        "kind",
        "methodologies.kind",
        "discovery.collector",
        "discovery.miner",
        "discovery.playbook_drafts",
        "fallback",
        "match_index",
        "panels",
        "reflection.stages",
        "listeners",
    )
