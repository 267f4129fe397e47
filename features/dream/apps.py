from foundation.app_config import SignoffApp


class DreamApp(SignoffApp):
    name = "features.dream"
    registers = ("kinds", "runs", "withdrawal", "listeners")
