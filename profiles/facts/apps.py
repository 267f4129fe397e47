from foundation.app_config import SignoffApp


class FactsApp(SignoffApp):
    name = "profiles.facts"
    registers = ("kind", "jobs", "panels")
