from foundation.app_config import SignoffApp


class DashboardApp(SignoffApp):
    name = "features.dashboard"
