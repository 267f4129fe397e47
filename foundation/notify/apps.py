from foundation.app_config import SignoffApp


class NotifyApp(SignoffApp):
    name = "foundation.notify"
    registers = ("outbox", "panels")
