from foundation.app_config import SignoffApp


class DataRightsApp(SignoffApp):
    name = "foundation.data_rights"
    registers = ("scrubber",)
