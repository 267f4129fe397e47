from learning.app_config import SignoffApp


class PortalApp(SignoffApp):
    name = "learning.portal"
    registers = ("link_views", "links")
