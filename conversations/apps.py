from foundation.app_config import SignoffApp


class ConversationsApp(SignoffApp):
    name = "conversations"
    registers = ("export", "namesakes", "uploads", "listeners")
