from foundation.app_config import SignoffApp


class AccountsApp(SignoffApp):
    name = "foundation.accounts"
    registers = ("listeners",)
