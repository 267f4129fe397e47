from foundation.app_config import SignoffApp


class TokensApp(SignoffApp):
    name = "foundation.tokens"
    registers = ("views", "listeners")
