import pytest

from conversations.locations import ProjectRef
from conversations.projects import ensure_project, merge_projects
from foundation.audit.actors import CLI
from foundation.jobs.queue import HANDLERS
from foundation.people.models import Project


def labels():
    return sorted(project.label for project in Project.objects.all())


@pytest.mark.parametrize(
    ("keys", "marks"),
    [
        (["remote:hub/a/sync"], [""]),
        (["remote:hub/a/sync", "remote:hub/b/sync"], [" (a)", " (b)"]),
        (["remote:hub/a/sync", "remote:lab/a/sync"], [" (hub/a)", " (lab/a)"]),
        (["root:/srv/old/sync", "remote:hub/a/sync", "name:sync"], ["", " (a)", " (old)"]),
        (["root:/a/sync", "root:/b/a/sync"], [" (a)", " (b/a)"]),
    ],
)
def test_namesakes_get_the_shortest_marks_that_differ(person, keys, marks):
    for key in keys:
        ensure_project(person, ProjectRef(key, "sync"))
    assert labels() == [f"sync{mark}" for mark in marks]


def test_the_last_of_its_name_needs_no_mark(person):
    one, other = (ensure_project(person, ProjectRef(f"root:/{n}/sync", "sync")) for n in "ab")
    merge_projects(project=one, into=other, actor=CLI)
    assert labels() == [other.label] == ["sync"]


def test_projects_stored_with_no_place_are_told_apart_by_folder_or_number(
    person, converse, run_jobs
):
    for owner, folder in enumerate(("/srv/work/sync", "/srv/play/sync", "", "")):
        converse("Hello.", cwd=folder, git_remote=f"https://git.example/{owner}/sync")
    Project.objects.update(place=b"", mark=b"")
    HANDLERS["projects.tell_apart"].enqueue(None)
    run_jobs()
    assert len(set(labels())) == 4
    assert labels()[2:] == ["sync (play)", "sync (work)"]
