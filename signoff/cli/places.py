"""What ``--project`` means at a terminal, where a bare word may be a folder beside the user."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from conversations.locations import ProjectRef
    from foundation.people.models import Person


def place_given(owner: "Person", name_or_folder: str) -> "ProjectRef":
    """A known project of that name, else the folder of that name, else a new name."""
    from conversations.locations import project_at
    from conversations.projects import find_project, place_of

    place = place_of(name_or_folder)
    is_folder = os.path.isdir(name_or_folder)  # noqa: PTH112 (Path.is_dir can raise)
    if is_folder and find_project(owner, place) is None:
        return project_at(Path(name_or_folder))
    return place
