from learning.app_config import SignoffApp


class StudyApp(SignoffApp):
    name = "learning.study"
    registers = ("retraction", "jobs", "backlog", "repeats", "leftovers", "cleanup", "panels")
