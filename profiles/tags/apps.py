from foundation.app_config import SignoffApp
from profiles.dimensions import dimensions


class TagsApp(SignoffApp):
    name = "profiles.tags"
    registers = ("views",)

    def ready(self) -> None:
        super().ready()
        # A faulty file of dimensions stops the start, not an agent's request.
        dimensions()
