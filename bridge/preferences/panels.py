"""On a preference's card: what it writes through, and whether that worked."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from bridge.preferences import write_through
from bridge.preferences.models import Failure
from foundation.accounts.access import Viewer, page
from foundation.web import panels
from foundation.web.responses import back
from learning.review.models import Item
from profiles import dimensions
from profiles.preferences.kind import PreferenceKind
from profiles.preferences.values import Preference, Target, TargetKind
from profiles.statements.values import PreferenceType
from profiles.tags.actions import own_tags


@panels.panel("card", "preferences/effect.html", 20)
def _effect(request: HttpRequest, viewer: Viewer, item: Item) -> dict[str, Any] | None:
    if item.kind != PreferenceKind.name:
        return None
    effect = _effect_of(item, item.head.payload)
    failure = Failure.objects.filter(preference=item).first() if item.approved_id else None
    return {"item": item, "effect": effect, "failure": failure} if effect or failure else None


@page("POST")
def retry(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    item = viewer.get(Item.objects.filter(kind=PreferenceKind.name), pk)
    if write_through.write_now(item.person_id, item.pk):
        messages.success(request, _("It is written."))
    else:
        messages.error(request, _("The write failed again. Signoff goes on trying."))
    return back(request)


def _effect_of(item: Item, preference: Preference) -> str:
    if preference.type is PreferenceType.PERSONAL_STYLE:
        return _("While it is active, it is a style memory: in every context, and in search.")
    if preference.target is None:
        return ""
    if preference.target.kind is TargetKind.TAG:
        return _tag_effect(item, preference.target)
    favourite = Item.objects.filter(pk=preference.target.name).select_related("head").first()
    if favourite is None:
        return _("The item that it favoured has been erased. Edit it to choose another.")
    sentences = {
        TargetKind.SCENARIO: _("While it is active, the scenario “%s” wins a close match."),
        TargetKind.METHODOLOGY: _("While it is active, “%s” comes first in its trust tier."),
        TargetKind.SKILL: _("While it is active, “%s” comes first among matching skills."),
    }
    return sentences[preference.target.kind] % favourite.current.title


def _tag_effect(item: Item, target: Target) -> str:
    words = {"tag": target.name, "value": target.value}
    if not dimensions.is_valid(target.name, target.value):
        return _("“%(tag)s: %(value)s” is not a valid tag here, so it sets none.") % words
    own = own_tags(item.person).get(target.name)
    if own and own.value != target.value:
        return _(
            "It would set the tag “%(tag)s” to “%(value)s”, but the person's own value, "
            "“%(own)s”, wins."
        ) % {**words, "own": own.value}
    return _("While it is active, it sets the tag “%(tag)s” to “%(value)s”.") % words
