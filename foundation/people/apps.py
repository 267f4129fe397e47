from foundation.app_config import SignoffApp


class PeopleApp(SignoffApp):
    name = "foundation.people"
