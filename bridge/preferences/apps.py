from foundation.app_config import SignoffApp


class PreferenceBridgeApp(SignoffApp):
    name = "bridge.preferences"
    label = "preference_bridge"
    registers = ("panels", "write_through", "listeners")
