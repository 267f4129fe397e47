from learning.app_config import SignoffApp


class AccountsApp(SignoffApp):
    name = "learning.accounts"
    registers = ("forgotten",)
