from foundation.app_config import SignoffApp


class AuditApp(SignoffApp):
    name = "foundation.audit"
