from foundation.app_config import SignoffApp


class ReviewApp(SignoffApp):
    name = "learning.review"
    registers = ("extractors", "listing", "reminder", "listeners")
