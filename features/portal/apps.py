from foundation.app_config import SignoffApp


class PortalApp(SignoffApp):
    name = "features.portal"
    registers = ("link_views",)
