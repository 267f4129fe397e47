from foundation.app_config import SignoffApp


class CuratorApp(SignoffApp):
    name = "features.curator"
    registers = ("curation",)
