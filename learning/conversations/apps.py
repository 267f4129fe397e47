from learning.app_config import SignoffApp


class ConversationsApp(SignoffApp):
    name = "learning.conversations"
    registers = ("exporting", "namesakes", "tombstones", "uploads")
