from foundation.app_config import SignoffApp


class JobsApp(SignoffApp):
    name = "foundation.jobs"
    registers = ("schedules",)
