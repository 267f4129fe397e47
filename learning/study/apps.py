from foundation.app_config import SignoffApp


class StudyApp(SignoffApp):
    name = "learning.study"
    registers = ("backlog", "jobs", "leftovers", "panels", "repeats", "retraction", "listeners")
