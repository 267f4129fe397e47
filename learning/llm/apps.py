from foundation.app_config import SignoffApp


class LlmApp(SignoffApp):
    name = "learning.llm"
    registers = ("panels", "listeners")
