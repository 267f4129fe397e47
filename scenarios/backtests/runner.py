"""Runs a backtest and counts its rows towards the rule's trust, each row once."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from foundation.audit.actors import Actor
from foundation.errors import ConflictError, ForbiddenError, InvalidError
from foundation.people.directory import lock
from learning.review.models import Item
from learning.trust import outcomes
from learning.trust.models import Via
from learning.trust.transitions import claim_of
from learning.trust.wilson import Tally
from scenarios.backtests.cells import Conventions
from scenarios.backtests.evaluation import evaluate
from scenarios.models import Backtest

_KEY_LENGTH = 20


def run_backtest(
    *, item: Item, data: bytes, file_name: str, actor: Actor, given: Conventions | None = None
) -> Backtest:
    """It tests the approved revision, or the latest where none is approved yet."""
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can run a backtest."))
    if item.kind != "methodology":
        raise InvalidError(_("Only a methodology can be backtested, and this item is not one."))
    rule, claim, key = (item.approved or item.head).payload, claim_of(item), item.sealing_key()
    found = evaluate(data, condition=rule.condition, prediction=rule.prediction, given=given)
    results = {key.digest("row", row)[:_KEY_LENGTH]: held for row, held in found.results.items()}
    with transaction.atomic():
        lock(item.person_id)
        now = Item.objects.filter(pk=item.pk).first()
        if now is None or claim_of(now) != claim:
            raise ConflictError(_("The rule changed while the file was read. Run it again."))
        for earlier in Backtest.objects.filter(item=item, claim=claim):
            for counted in earlier.row_keys.decode().split():
                results.pop(counted, None)
        backtest = Backtest.objects.create(
            person_id=item.person_id,
            item=now,
            claim=claim,
            file_name=file_name,
            rows=found.rows,
            not_applicable=found.not_applicable,
            incomplete=found.incomplete,
            applicable=found.tally.uses,
            held=found.tally.successes,
            new=len(results),
            notes=found.notes,
            row_keys=" ".join(results).encode(),
        )
        if results:
            backtest.item = outcomes.count(
                item=now,
                tally=Tally(sum(results.values()), len(results)),
                via=Via.BACKTEST,
                key=f"backtest:{backtest.pk}",
                actor=actor,
            )
    return backtest


def figures(backtest: Backtest) -> dict[str, Any]:
    names = ("rows", "not_applicable", "incomplete", "applicable", "held", "new", "notes")
    return {name: getattr(backtest, name) for name in names}


def summary(backtest: Backtest) -> str:
    return _(
        "Rows: %(rows)d. The condition applied to %(applicable)d, and the prediction held in "
        "%(held)d. Newly counted: %(new)d. Left out as incomplete: %(incomplete)d."
    ) % figures(backtest)
