from dataclasses import replace

import pytest

from bridge.targets.actions import add_target
from bridge.targets.plan import DeliveryError, Earlier, State, fingerprint
from foundation.audit.actors import CLI
from learning.review.models import EVERYWHERE, Item
from tests.helpers import approved


class Runner:
    """Runs plans and remembers what they left, as the database does."""

    def __init__(self, plan):
        self.plan = plan
        self.earlier = {}
        self.edits = {}
        self.errors = []
        self.notes = {}

    def sync(self, *entries, crash=False):
        steps = self.plan(entries=entries, earlier=self.earlier)
        texts = {entry.item: entry.text for entry in entries}
        self.errors = []
        for item, last in self.earlier.items():
            if item not in texts and last.state is not State.WITHDRAWN:
                self.earlier[item] = replace(last, state=State.WITHDRAWING)
        for step in steps:
            self.edits.update(step.edits)
            for item in step.outcomes:
                self.earlier.setdefault(item, Earlier(State.WAITING, step.place))
            try:
                if step.error:
                    raise step.error
                if step.write:
                    step.write()
            except DeliveryError as error:
                self.errors.append(str(error))
                continue
            for item, outcome in () if crash else step.outcomes.items():
                self.earlier[item] = Earlier(
                    outcome.state, step.place, texts[item], order=outcome.order
                )
                self.notes[item] = outcome.note
        return {item: self.earlier[item].state for item in texts}

    def release(self, item):
        self.earlier[item] = replace(self.earlier[item], released=fingerprint(self.edits[item]))


@pytest.fixture(scope="session")
def runner():
    return Runner


@pytest.fixture
def add(person, run_jobs):
    """``add("markdown", path, project=...)`` adds a target, and delivers to it."""

    def add(type, location, person=person, **fields):
        target, _ = add_target(
            person=person, type=type, location=str(location), actor=CLI, **fields
        )
        run_jobs(may_fail=True)
        return target

    return add


@pytest.fixture
def serve(person, run_jobs):
    """``serve("fact", text)`` approves an item, and delivers it."""

    def serve(kind, text, scope=EVERYWHERE, person=person):
        item = approved(person, kind, text, scope)
        run_jobs(may_fail=True)
        return item

    return serve


@pytest.fixture
def decide(run_jobs):
    """``decide(decisions.retire, item)`` on the item as it is now, with the jobs that follow."""

    def decide(action, item):
        item = Item.objects.get(pk=item.pk)
        item = action(item=item, revision=item.head.number, actor=CLI)
        run_jobs(may_fail=True)
        return item

    return decide


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "work" / "AGENTS.md"
    path.parent.mkdir()
    path.write_text("# Mine\n")
    return path
