from foundation.app_config import SignoffApp


class FollowupApp(SignoffApp):
    name = "learning.followup"
    registers = ("jobs", "panels", "listeners")
