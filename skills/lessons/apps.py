from foundation.app_config import SignoffApp


class LessonsApp(SignoffApp):
    name = "skills.lessons"
    label = "lessons"
    registers = ("kind", "jobs", "lesson_proposals", "panels", "listeners")
