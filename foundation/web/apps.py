from foundation.app_config import SignoffApp


class WebApp(SignoffApp):
    name = "foundation.web"
