from foundation.app_config import SignoffApp


class LibraryApp(SignoffApp):
    name = "skills.library"
    label = "skills"
    registers = ("kind", "records", "retrospective", "skill_proposals", "synthesis", "listeners")
