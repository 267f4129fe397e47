from foundation.app_config import SignoffApp


class TracesApp(SignoffApp):
    name = "conversations.traces"
    registers = ("receiver", "listeners")
