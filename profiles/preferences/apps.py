from foundation.app_config import SignoffApp


class PreferencesApp(SignoffApp):
    name = "profiles.preferences"
    registers = ("kind", "standing_decisions", "views", "listeners")
