"""The promises hold after every step, in whatever order things happen."""

import io
import json
import os
import re
import shutil
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from django.db import transaction
from django.test import Client
from django.utils import timezone
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bridge.targets.actions import add_target, remove_target
from bridge.targets.files import skillfolders
from bridge.targets.models import Target
from bridge.targets.plan import Outcome, State, Step
from conversations import uploads
from conversations.importer import Importer
from conversations.models import Conversation
from conversations.removal import delete_conversation
from features.portal.links import new_portal_link
from foundation.accounts.access import Viewer
from foundation.accounts.links import owner
from foundation.audit.actors import CLI
from foundation.data_rights import erasure
from foundation.data_rights.export import export
from foundation.encryption import keys
from foundation.jobs import runner
from foundation.jobs.models import Job
from foundation.people import directory
from foundation.people.agents import ensure_agent
from foundation.people.models import Project
from learning.review import item_erasure, revisions
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.kinds import KINDS
from learning.review.models import EVERYWHERE, Item
from learning.review.proposals import propose
from tests.bridge.asking import ask, in_project
from tests.promises.browsing import line, press, upload
from tests.promises.expectation import ENDED, PENDING, SERVED, Expectation, Known, Version

# Set these to look further than CI does.
SEED = int(os.environ.get("PROMISES_SEED", "1"))
EXAMPLES = int(os.environ.get("PROMISES_EXAMPLES", "5"))

PEOPLE, PROJECTS = ("ana", "bo"), ("", "shop")
TEXTS = {
    "fact": "Collects {0} stamps",
    "skill": "---\nname: {0}\ndescription: Check the {0} report.\n---\n1. Open {0}.\n",
}
TARGETS = {"markdown": "fact", "skills": "skill"}
# Most of it happens to one person, so that steps meet.
WHO = st.sampled_from([PEOPLE[0], *PEOPLE])
MOSTLY = st.sampled_from([True, True, False])
WHERE = st.sampled_from(PROJECTS)
WHICH = st.sampled_from(range(12))


def marks_in(text):
    return set(re.findall(r"zq[a-j]{4}qz", text.lower()))


def when(wanted):
    """The rule runs if some item is wanted, and ``self.pick`` then chooses among those."""
    return precondition(lambda self: any(map(wanted, self.expected.items.values())))


def anything(item):
    return True


def waits(item):
    return item.waits


def is_live(item):
    return item.state != ENDED


def is_served(item):
    return item.state == SERVED


def has_ended(item):
    return item.state == ENDED


class Promises(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.folder, self.expected = Path(tempfile.mkdtemp()), Expectation()
        self.web, self.count = Client(), 0
        self.web.force_login(owner(), "django.contrib.auth.backends.ModelBackend")
        ensure_agent(name="default", actor=CLI, learn=False)
        self.file, self.uploaded, self.targets = {}, [], {}
        self.touched = set()

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)
        shutil.rmtree(self.folder)

    def mark(self):
        self.count += 1
        return "zq" + "".join("abcdefghij"[int(digit)] for digit in f"{self.count:04}") + "qz"

    def pick(self, wanted, which):
        """Most often the item that was last involved in a decision, as when people work."""
        items, last = (
            self.expected.items,
            [pk for step in self.expected.decisions[-1:] for pk in step],
        )
        ids = [pk for pk in [*last[::-1] * 3, *items] if pk in items and wanted(items[pk])]
        pk = ids[which % len(ids)]
        self.touched.add(self.expected.items[pk].person)
        return pk

    def person(self, name):
        """Whoever acts for a person who was forgotten has had them start again."""
        self.touched.add(name)
        self.expected.forgotten.discard(name)
        return directory.start_again(identifier=name, actor=CLI)

    def scope(self, name, project):
        return in_project(directory.get_person(name), project) if project else EVERYWHERE

    def post(self, pk, action, **fields):
        seen = {"item": pk, "revision": self.expected.items[pk].head.number, "action": action}
        return self.web.post(f"/items/{pk}/", seen | fields).status_code

    @initialize(project=WHERE, merges=MOSTLY)
    def begin(self, project, merges):
        for name in PEOPLE:
            self.import_the_file(name)
        for type in TARGETS:
            self.add_target(PEOPLE[0], type, "")
        for kind, where in [("skill", ""), ("fact", project), ("fact", "shop")]:
            self.propose(PEOPLE[0], kind, where, cites=True)
        self.approve(0), self.approve(0)
        if merges:
            self.propose(PEOPLE[0], "fact", project, cites=False)
            self.merge(-1)

    # Conversations: one file for the whole team, which only ever grows.

    def write_line(self, name):
        mark, at = self.mark(), timezone.now().isoformat()
        self.expected.lines[mark] = name
        self.file[mark] = line(name, f"Hello {mark}", id=f"c{self.count}", started_at=at)
        self.touched.update(PEOPLE)

    @rule(name=WHO)
    def import_the_file(self, name):
        self.write_line(name)
        Importer(actor=CLI).read_stream(io.BytesIO("".join(self.file.values()).encode()), "team")
        self.expected.read(self.file)

    @rule(name=WHO, leaver=WHO, after=WHICH)
    def import_while_someone_is_forgotten(self, name, leaver, after):
        self.write_line(name)
        marks = list(self.file)
        importer = Importer(actor=CLI)
        for number, mark in enumerate(marks):
            if number == after % len(marks):
                self.forget(leaver)
            importer.read_stream(io.BytesIO(self.file[mark].encode()), "team")
            self.expected.read([mark])

    @rule(name=WHO)
    def upload_the_file(self, name):
        self.write_line(name)
        upload(self.web, *self.file.values())
        self.uploaded += self.file

    @precondition(lambda self: self.uploaded)
    @rule()
    def read_the_uploads(self):
        while runner.run_next(Job.objects.filter(name=uploads.run_import.name)):
            pass
        self.expected.read(self.uploaded)
        self.uploaded = []
        self.touched.update(PEOPLE)

    def conversation(self, mark):
        source_id = json.loads(self.file[mark])["id"]
        return next(row for row in Conversation.objects.all() if row.source_id == source_id)

    # Items

    @rule(name=WHO, kind=st.sampled_from(list(TEXTS)), project=WHERE, cites=st.booleans())
    def propose(self, name, kind, project, cites):
        person, mark, expected = self.person(name), self.mark(), self.expected
        quoted = expected.blanked.union(*(item.lines for item in expected.items.values()))
        free = sorted(m for m in expected.stored - quoted if expected.lines[m] == name)
        lines = free[:1] if cites and kind == "fact" else []
        draft = Draft(
            kind=kind,
            payload=KINDS[kind].parse(TEXTS[kind].format(mark)),
            source="test" if lines else "hand",
            citations=[Citation(self.conversation(m).read_turns()[0].id, m) for m in lines],
            scope=self.scope(name, project),
        )
        pk = propose(person=person, draft=draft, actor=CLI).item.pk
        expected.items[pk] = Known(name, kind, Version(1, mark, project), bool(lines), set(lines))
        expected.marks[pk] = [mark]

    def revise(self, pk, **changes):
        known, marks = self.expected.decide(pk), self.expected.marks[pk]
        known.head = replace(known.head, number=len(marks) + 1, **changes)
        marks.append(known.head.mark)
        revisions.revise(
            item=Item.objects.get(pk=pk),
            payload=KINDS[known.kind].parse(TEXTS[known.kind].format(known.head.mark)),
            scope=self.scope(known.person, known.head.project),
            actor=self.actor,
        )

    @property
    def actor(self):
        return Viewer.of(owner()).actor

    @when(is_live)
    @rule(which=WHICH)
    def edit(self, which):
        self.revise(self.pick(is_live, which), mark=self.mark())

    @when(is_live)
    @rule(which=WHICH)
    def rescope(self, which):
        self.move(self.pick(is_live, which))

    def move(self, pk):
        self.revise(pk, project="" if self.expected.items[pk].head.project else "shop")

    @when(waits)
    @rule(which=WHICH)
    def approve(self, which):
        pk = self.pick(waits, which)
        assert self.post(pk, "approve") == 302
        known = self.expected.decide(pk)
        known.state, known.approved = SERVED, known.head

    @when(waits)
    @rule(which=WHICH)
    def reject(self, which):
        pk = self.pick(waits, which)
        assert self.post(pk, "reject") == 302
        known = self.expected.decide(pk)
        if known.state == PENDING:
            known.state = ENDED
        else:
            known.head = known.approved

    @when(is_served)
    @rule(which=WHICH)
    def retire(self, which):
        pk = self.pick(is_served, which)
        assert self.post(pk, "retire") == 302
        self.expected.decide(pk).state = ENDED

    @when(has_ended)
    @rule(which=WHICH)
    def restore(self, which):
        pk = self.pick(has_ended, which)
        assert self.post(pk, "restore") == 302
        known = self.expected.decide(pk)
        known.state, known.merged_into = PENDING, ""

    def pairs(self):
        live = [(pk, item) for pk, item in self.expected.items.items() if is_live(item)]
        return [
            (one, other)
            for (one, a), (other, b) in product(live, live)
            if one != other and (a.person, a.kind) == (b.person, b.kind)
        ]

    @precondition(lambda self: self.pairs())
    @rule(which=WHICH)
    def merge(self, which):
        pk, into = self.pairs()[which % len(self.pairs())]
        giver, taker = self.expected.items[pk], self.expected.items[into]
        self.touched.add(giver.person)
        is_covered = is_served(giver) and is_served(taker)
        is_covered = is_covered and taker.approved.project in ("", giver.approved.project)
        if is_served(giver) and not is_covered:
            assert self.post(pk, "merge", into=into) == 409
            return
        assert self.post(pk, "merge", into=into) == 302
        self.expected.decide(pk, into)
        giver.state, giver.merged_into = ENDED, into
        taker.lines |= giver.lines

    @precondition(lambda self: self.expected.undoable())
    @rule()
    def undo(self):
        last = self.expected.undoable()[-1]
        pk = next(pk for pk in last if pk in self.expected.items)
        self.touched.add(last[pk].person)
        press(self.web, self.web.get(f"/items/{pk}/"), "Undo")
        self.expected.undo()

    # Erasure

    @when(anything)
    @rule(which=WHICH)
    def erase_an_item(self, which):
        self.erase(self.pick(anything, which))

    def erase(self, pk):
        self.touched.add(self.expected.items[pk].person)
        item_erasure.erase(items=Item.objects.filter(pk=pk), actor=CLI)
        self.expected.erase(pk, blank=True)

    @precondition(lambda self: self.expected.stored)
    @rule(which=WHICH)
    def erase_a_conversation(self, which):
        mark = sorted(self.expected.stored)[which % len(self.expected.stored)]
        self.touched.add(self.expected.lines[mark])
        delete_conversation(conversation=self.conversation(mark), actor=CLI)
        self.expected.erase_line(mark)

    @rule(name=st.sampled_from([*PEOPLE[::-1], PEOPLE[1]]))
    def forget(self, name):
        if person := directory.find_person(name):
            erasure.forget(person=person, actor=CLI)
            self.expected.forget(name)
            self.targets = {place: pk for place, pk in self.targets.items() if place[0] != name}
            self.touched.add(name)

    @precondition(lambda self: self.expected.forgotten)
    @rule()
    def start_again(self):
        self.person(min(self.expected.forgotten))

    # Targets

    def path(self, name, type, project):
        return self.folder / f"{name}-{project}" / ("notes.md" if type == "markdown" else "skills")

    @rule(name=WHO, type=st.sampled_from(list(TARGETS)), project=WHERE)
    def add_target(self, name, type, project):
        if (name, type, project) not in self.targets:
            person, path = self.person(name), self.path(name, type, project)
            path.parent.mkdir(exist_ok=True)
            place = Project.objects.filter(pk=self.scope(name, project).project_id).first()
            made = add_target(
                person=person, type=type, location=str(path), project=place, actor=CLI
            )
            self.targets[name, type, project] = made[0].pk

    @precondition(lambda self: self.targets)
    @rule(which=WHICH, leaves_a_file=MOSTLY, comes_back=MOSTLY)
    def remove_target(self, which, leaves_a_file, comes_back):
        place = sorted(self.targets, reverse=True)[which % len(self.targets)]
        for skill in self.path(*place).glob("*/SKILL.md") if leaves_a_file else ():
            skill.with_name("mine.txt").write_text("My own notes.")
        remove_target(target=Target.objects.get(pk=self.targets.pop(place)), actor=CLI)
        if comes_back:
            self.add_target(*place)

    # Steps that matter, and that the rules above reach only now and then.

    def takers(self):
        merged_into = {item.merged_into for item in self.expected.items.values()}
        return [pk for pk in self.expected.items if pk in merged_into]

    @precondition(lambda self: self.takers())
    @rule()
    def erase_what_took_a_merge(self):
        self.erase(self.takers()[0])

    @when(is_served)
    @rule(which=WHICH)
    def rescope_what_is_served(self, which):
        self.move(self.pick(is_served, which))

    @precondition(lambda self: (PEOPLE[0], "skills", "") in self.targets)
    @rule()
    def add_a_folder_of_skills_again(self):
        which = sorted(self.targets, reverse=True).index((PEOPLE[0], "skills", ""))
        self.remove_target(which, leaves_a_file=True, comes_back=True)

    # What has to hold

    @invariant()
    def the_promises_hold(self):
        others = Job.objects.exclude(name__in=[uploads.run_import.name, "people.scrub"])
        while runner.run_next(others):
            pass
        assert not Job.objects.filter(state="failed").exists()
        self.check_files()
        for name in sorted(self.touched):
            person = directory.find_person(name)
            assert not (person and name in self.expected.forgotten), "someone forgotten is back"
            if person:
                self.check_context(name, person)
                self.check_export(name, person)
                self.check_pages(name, person)
        if self.touched:
            self.check_audit_log()
        self.touched.clear()

    def check_files(self):
        for place in product(PEOPLE, TARGETS, PROJECTS):
            (name, type, project), path = place, self.path(*place)
            files = [file for file in (path, *path.glob("*/SKILL.md")) if file.is_file()]
            held = self.expected.served(name, project) if place in self.targets else []
            wanted = {item.approved.mark for item in held if item.kind == TARGETS[type]}
            found = marks_in(" ".join(file.read_text() for file in files))
            assert found == wanted, f"the {type} target differs from what is approved"

    def check_context(self, name, person):
        for project in PROJECTS:
            wanted = {item.approved.mark for item in self.expected.served(name, "", project)}
            theirs = (self.expected.marks[pk] for pk in self.expected.items)
            query = "Check the report " + " ".join(mark for marks in theirs for mark in marks)
            found = marks_in(ask(person, query, scope=self.scope(name, project))["text"])
            facts = {
                i.approved.mark for i in self.expected.served(name, "", project) if i.kind == "fact"
            }
            # Of the skills, a context names only the few that suit the request best.
            assert facts <= found <= wanted, "the context differs from what is approved"

    def check_export(self, name, person):
        expected, found = self.expected, marks_in(json.dumps(export(person=person, actor=CLI)))
        assert not found & (expected.erased | expected.blanked), "something erased can be read"
        said = {mark for mark in expected.stored - expected.blanked if expected.lines[mark] == name}
        mine = (pk for pk, item in expected.items.items() if item.person == name)
        assert found == said.union(*(expected.marks[pk] for pk in mine)), "something is lost"

    def check_pages(self, name, person):
        mine = [item for item in self.expected.items.values() if item.person == name]

        def shown(text):
            return marks_in(re.split('class="undo"|id="notices"', text)[0]) - self.expected.stored

        for kind in TEXTS:
            page = self.web.get(f"/knowledge/{kind}/?person={person.pk}").text
            listed = (item for item in mine if item.kind == kind and is_live(item))
            wanted = {(item.approved if is_served(item) else item.head).mark for item in listed}
            assert shown(page.partition('<form method="post" class="selectable"')[2]) == wanted
        inbox = self.web.get(f"/?person={person.pk}&q=zq").text.partition("<article")[0]
        assert shown(inbox) == {item.head.mark for item in mine if item.waits}
        portal = self.web.get(new_portal_link(person=person, actor=CLI).url).text
        in_use = {item.approved.mark for item in mine if is_served(item) and item.kind == "fact"}
        assert shown(portal.partition("<h2>In use</h2>")[2]) == in_use

    def check_audit_log(self):
        page = self.web.get("/audit/").text.partition('id="notices"')[0]
        assert not marks_in(page) & self.expected.erased, "something erased can be read"
        for row in page.split("<tr>"):
            item, number = re.search(r"/items/(\w+)/", row), re.search(r"revision: (\d+)", row)
            if item and number:
                assert marks_in(row) == {self.expected.marks[item[1]][int(number[1]) - 1]}


@pytest.fixture(autouse=True)
def _without_the_menu(db, monkeypatch):
    monkeypatch.setattr("features.dashboard.navigation.navigation", lambda viewer, path: [])
    keys.installation_key()


def test_the_promises_hold_in_any_order():
    limits = settings(
        max_examples=EXAMPLES,
        stateful_step_count=20,
        database=None,
        suppress_health_check=list(HealthCheck),
        # Shrinking a run of real steps takes many minutes.
        phases=[Phase.generate],
        report_multiple_bugs=False,
    )
    run_state_machine_as_test(seed(SEED)(lambda: Promises()), settings=limits)


def anybody_comes_back(monkeypatch):
    monkeypatch.setattr(Importer, "_brings_back", lambda self, identifier: True)


def merged_items_stay(monkeypatch):
    monkeypatch.setattr(item_erasure, "_merged_into", lambda item: [])


def a_scope_holds_at_once(monkeypatch):
    new_revision = revisions.new_revision

    def moving_the_item(item, *arguments):
        revision = new_revision(item, *arguments)
        item.project_id = revision.project_id
        return revision

    monkeypatch.setattr(revisions, "new_revision", moving_the_item)


def a_folder_left_behind_counts_as_delivered(monkeypatch):
    def share(self, folder, deed, entry):
        return Step(str(folder / "SKILL.md"), {entry.item: Outcome(State.AT_SOURCE)})

    monkeypatch.setattr(skillfolders._Planner, "_share", share)


@pytest.mark.only_on("sqlite")
@pytest.mark.parametrize(
    ("take_out", "step", "complaint"),
    [
        (
            anybody_comes_back,
            lambda run: (run.forget("bo"), run.import_the_file("ana")),
            "someone forgotten is back",
        ),
        (merged_items_stay, Promises.erase_what_took_a_merge, "something erased can be read"),
        (
            a_scope_holds_at_once,
            lambda run: run.rescope_what_is_served(0),
            "differs from what is approved",
        ),
        (
            a_folder_left_behind_counts_as_delivered,
            Promises.add_a_folder_of_skills_again,
            "the skills target differs",
        ),
    ],
    ids=["anybody comes back", "merged items stay", "a scope holds", "a folder is left"],
)
def test_it_notices_when_a_fix_is_taken_out(monkeypatch, take_out, step, complaint):
    run = Promises()
    try:
        run.begin(project="", merges=True)
        run.the_promises_hold()
        take_out(monkeypatch)
        step(run)
        with pytest.raises(AssertionError, match=complaint):
            run.the_promises_hold()
    finally:
        run.teardown()
