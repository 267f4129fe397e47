"""One sentence on why an item is in its state."""

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from learning.review.models import Item
from learning.review.states import Attention, State
from learning.trust import conf
from learning.trust.models import Outcome, Standing
from learning.trust.transitions import PASSED_GATE, is_demoted, standing_of
from learning.trust.wilson import Tally


def explain(item: Item, standing: Standing | None = None) -> str:
    """It holds counts and states only, so an agent may be told it about any item."""
    standing = standing or standing_of(item)
    tally = standing.fresh if item.state in (State.TRIAL, State.QUARANTINED) else standing.tally
    figures = {
        **_figures(tally),
        "limit": conf.DEMOTION_DEFICIT(),
        "deficit": standing.deficit,
        "needed": _needed(tally),
    }
    if item.state == State.QUARANTINED:
        return _quarantined(item, standing) % figures
    if item.state == State.TRIAL:
        return _on_trial(item, tally) % figures
    if item.state == State.ACTIVE:
        return _active(item, standing) % figures
    sentences: dict[str, str] = {
        State.PENDING: _("It is pending, so no agent gets it until a person approves it."),
        State.STALE: _("It is stale, because it has gone unused: still served, but ranked last."),
        State.ARCHIVED: _("It is archived, because it went unused for long; it can be restored."),
        State.REJECTED: _("A reviewer rejected it, so it is neither served nor proposed again."),
        State.SUPERSEDED: _("Another item took its place, so it is no longer served."),
        State.DEPRECATED: _("It was retired, so it is no longer served."),
    }
    return sentences[item.state]


def _figures(tally: Tally) -> dict[str, object]:
    return {
        "successes": tally.successes,
        "uses": tally.uses,
        "bound": f"{tally.lower_bound:.2f}",
        "gate": f"{conf.GATE_BOUND():.2f}",
    }


def _needed(tally: Tally) -> str:
    run = tally.successes_needed()
    if run is None:
        return _("the gate is set so high that no record can pass it")
    return ngettext(
        "%(run)d more success would pass the gate",
        "%(run)d more successes in a row would pass the gate",
        run,
    ) % {"run": run}


def _quarantined(item: Item, standing: Standing) -> str:
    if is_demoted(item, standing):
        return _(
            "It is quarantined, because failures outnumbered successes by %(limit)d; since then "
            "it has worked %(successes)d of %(uses)d times, and %(needed)s, or a person can "
            "restore it."
        )
    return _(
        "It is approved but unproven, so an agent gets it only by asking; it has held "
        "%(successes)d of %(uses)d times, and %(needed)s."
    )


def _on_trial(item: Item, tally: Tally) -> str:
    if tally.passes and item.attention == Attention.GRADUATE:
        return _(
            "It passed its trial, with %(successes)d of %(uses)d (lower bound %(bound)s, gate "
            "%(gate)s), and waits for a person to graduate it."
        )
    if tally.passes:
        return _("It is on trial, and its %(successes)d of %(uses)d pass the gate.")
    return _("It is on trial; it has worked %(successes)d of %(uses)d times, and %(needed)s.")


def _passed(standing: Standing) -> str:
    """The whole record may be far below the gate: only what followed a demotion counts for it."""
    in_all = _("in all it has worked %(successes)d of %(uses)d times")
    if (passing := _first_passing(standing)) is None:
        return _("It is active because it passed the gate; %s.") % in_all
    if standing.spent_uses:
        sentence = _(
            "It is active again because, since its quarantine, it passed the gate with "
            "%(successes)d of %(uses)d (lower bound %(bound)s, gate %(gate)s); %(in_all)s."
        )
    else:
        sentence = _(
            "It is active because it passed the gate with %(successes)d of %(uses)d (lower bound "
            "%(bound)s, gate %(gate)s); %(in_all)s."
        )
    return sentence % {**_figures(passing), "in_all": in_all}


def _first_passing(standing: Standing) -> Tally | None:
    """None if the gate has been raised since, or an outcome was taken back."""
    since = Outcome.objects.filter(standing=standing.pk, position__gt=standing.spent_uses)
    tally = Tally()
    for successes, uses in since.order_by("position").values_list("successes", "uses").iterator():
        tally = Tally(tally.successes + successes, tally.uses + uses)
        if tally.passes:
            return tally
    return None


def _active(item: Item, standing: Standing) -> str:
    if not item.spec.procedural:
        return _("It is active because it was approved; outcomes never demote this kind of item.")
    if 2 * standing.deficit >= conf.DEMOTION_DEFICIT():
        return _(
            "It is active but slipping: lately failures outnumber successes by %(deficit)d, and "
            "at %(limit)d it is quarantined."
        )
    if item.state_reason == PASSED_GATE:
        return _passed(standing)
    if not standing.uses:
        return _("It is active because it was approved; it has no outcomes yet.")
    return _(
        "It is active because it was approved; it has worked %(successes)d of %(uses)d times "
        "(lower bound %(bound)s, gate %(gate)s)."
    )
