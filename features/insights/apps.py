from foundation.app_config import SignoffApp


class InsightsApp(SignoffApp):
    name = "features.insights"
