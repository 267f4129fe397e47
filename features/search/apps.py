from foundation.app_config import SignoffApp


class SearchApp(SignoffApp):
    name = "features.search"
    registers = ("abstracts", "panels", "retention", "vectors", "listeners")
