"""Whatever happens to preferences, and whichever writes fail, the stores follow the active ones."""

from contextlib import ExitStack, suppress
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from bridge.preferences import stores, write_through
from bridge.preferences.models import Boost, Failure, Memory
from foundation.audit.actors import CLI
from foundation.errors import ConflictError
from foundation.ids import new_id
from foundation.jobs.models import Job
from foundation.people.directory import ensure_person
from learning.review import automatic, decisions, item_erasure, revisions, undo
from learning.review.models import EVERYWHERE, Decision, Item
from learning.review.states import State
from profiles.preferences.values import Preference
from profiles.tags.actions import set_tags, tags_in_effect
from profiles.tags.models import Tag
from tests.bridge.asking import drafted, made, skill
from tests.helpers import approve

EFFECTS = st.sampled_from(["style", "formal", "casual", "invalid", "skill", "nothing"])
WHICH = st.integers(0, 9)
DECISIONS = [decisions.approve, decisions.reject, decisions.retire, decisions.restore]


class Bridge(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        Decision.objects.all().delete()
        self.person = ensure_person(new_id())
        self.skill = skill(self.person, "deploy", "Deploy the site.")
        self.own_tone = ""
        self.faults = ExitStack()
        self.is_failing = False

    def teardown(self):
        self.faults.close()
        self.person.delete()

    def fields(self, effect):
        fields = {"text": new_id(), "type": "behavioral_preference"}
        if effect == "style":
            return fields | {"type": "personal_style"}
        if effect == "skill":
            return fields | {"target": {"kind": "skill", "name": self.skill.pk}}
        if effect == "nothing":
            return fields
        target = {"kind": "tag", "name": "tone", "value": effect}
        return fields | {"type": "hard_constraint", "target": target}

    def preferences(self):
        items = Item.objects.filter(person=self.person, kind="preference")
        return list(items.select_related("head", "approved").order_by("created_at"))

    def pick(self, which):
        items = self.preferences() or [drafted(self.person, "preference", **self.fields("style"))]
        return items[which % len(items)]

    @initialize(effects=st.lists(EFFECTS, min_size=2, max_size=3))
    def begin(self, effects):
        for effect in effects:
            made(self.person, "preference", **self.fields(effect))

    @rule(which=WHICH, decide=st.sampled_from(DECISIONS))
    def decide(self, which, decide):
        item = self.pick(which)
        with suppress(ConflictError):
            decide(item=item, revision=item.head.number, actor=CLI)

    @rule(which=WHICH, effect=EFFECTS, at_once=st.booleans())
    def edit(self, which, effect, at_once):
        payload = Preference(**self.fields(effect))
        item = revisions.revise(item=self.pick(which), payload=payload, actor=CLI)
        if at_once:
            approve(item)

    @rule(which=WHICH, effect=EFFECTS)
    def supersede(self, which, effect):
        old, new = self.pick(which), drafted(self.person, "preference", **self.fields(effect))
        new.replaces.add(old)
        assert approve(new).state == State.ACTIVE

    @rule(which=WHICH, to=st.sampled_from([State.ARCHIVED, State.QUARANTINED]))
    def set_aside(self, which, to):
        with suppress(ConflictError):
            automatic.move(item=self.pick(which), to=to, reason="test")

    @rule(which=WHICH, into=WHICH)
    def merge(self, which, into):
        item, other = self.pick(which), self.pick(into)
        if item != other:
            with suppress(ConflictError):
                decisions.merge(item=item, revision=item.head.number, into=other, actor=CLI)

    @rule(which=WHICH)
    def erase(self, which):
        item_erasure.erase(items=[self.pick(which)], actor=CLI)

    @rule()
    def undo(self):
        with suppress(ConflictError):
            undo.undo(actor=CLI)

    @rule(tone=st.sampled_from(["", "neutral"]))
    def set_own_tone(self, tone):
        if not self.is_failing:
            set_tags(person=self.person, values={"tone": tone}, actor=CLI)
            self.own_tone = tone

    @rule()
    def fail_or_recover(self):
        self.is_failing = not self.is_failing
        if self.is_failing:
            for store in write_through.STORES:
                for method in ("save", "delete"):
                    self.faults.enter_context(mock.patch.object(store, method, side_effect=OSError))
            return
        self.faults.close()
        for job in Job.objects.filter(
            person=self.person, name=write_through.retry.name, state="queued"
        ):
            write_through.retry.run_now(self.person.pk, **job.arguments)
        assert not Failure.objects.filter(person=self.person).exists()

    @precondition(lambda self: not self.is_failing)
    @rule()
    def lose_rows_and_sweep(self):
        for store in write_through.STORES:
            store.objects.exclude(preference=None).delete()
        write_through.sweep.work(None)

    @invariant()
    def the_stores_follow_the_active_preferences(self):
        active = [item for item in self.preferences() if item.is_served]
        active.sort(key=lambda item: item.approved.approved_at or item.approved.created_at)
        failed = set(Failure.objects.values_list("preference", flat=True))
        assert self.is_failing or not failed
        styles, tones, boosted = {}, {}, set()
        for item in active:
            payload = item.approved.payload
            if payload.type == "personal_style":
                styles[item.pk] = payload.text
            elif payload.target and payload.target.value in ("formal", "casual"):
                tones[item.pk] = payload.target.value
            elif payload.target and payload.target.kind == "skill":
                boosted.add(item.pk)
        for store, wanted in ((Memory, styles), (Tag, tones), (Boost, boosted)):
            rows = store.objects.filter(person=self.person).exclude(preference=None)
            assert set(rows.values_list("preference", flat=True)) - failed == set(wanted) - failed

        def written(wanted):
            return [pk for pk in wanted if pk not in failed]

        memories = stores.style_memories(self.person, EVERYWHERE)
        assert memories == {pk: styles[pk] for pk in written(styles)}
        tone = tags_in_effect(self.person).get("tone")
        newest = tones[written(tones)[-1]] if written(tones) else ""
        assert (tone.value if tone else "") == (self.own_tone or newest)
        assert bool(stores.boosts(self.person, EVERYWHERE)) == bool(written(boosted))


@pytest.mark.django_db
def test_every_way_out_of_active_reverses_every_write():
    run_state_machine_as_test(
        Bridge,
        settings=settings(
            max_examples=8,
            stateful_step_count=20,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
