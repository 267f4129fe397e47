from dataclasses import dataclass

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db import transaction
from django.db.models import Prefetch, QuerySet, TextChoices
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from features.dashboard.people import export_response, receipt_response
from features.portal.links import person_of, receipt_behind
from foundation.audit.actors import Actor, ActorKind
from foundation.data_rights import erasure
from foundation.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from foundation.people.models import Person
from foundation.web.posted import check_typed
from learning.review import decisions, item_erasure
from learning.review.kinds import KINDS
from learning.review.listing import find_item
from learning.review.models import Evidence, Item, Revision
from learning.review.revisions import revise
from learning.review.states import LIVE, SERVED

_ROWS_ON_A_PAGE = 25


class _Group(TextChoices):
    WAITING = "waiting", gettext_lazy("Waiting for your answer")
    IN_USE = "in_use", gettext_lazy("In use")
    ASIDE = "aside", gettext_lazy("Set aside")


@dataclass(frozen=True)
class _Row:
    """An item with an edit that waits has two: what is in use, and what would replace it."""

    item: Item
    revision: Revision
    asks: bool

    @property
    def replaced(self) -> list[Revision]:
        if not (self.asks and self.item.awaits_sign_off):
            return []
        others = _own_items(self.item.person).filter(replacements=self.item, state__in=SERVED)
        own = [self.item.current] if self.revision != self.item.current else []
        return [*own, *(other.current for other in others)]


@login_not_required
@require_http_methods(["GET", "POST"])
def own_page(request: HttpRequest, token: str) -> HttpResponse:
    person = person_of(token)
    refusal = None
    if request.method == "POST":
        try:
            messages.success(request, _act(request, person))
            return redirect(request.get_full_path())
        except (ConflictError, InvalidError) as error:
            refusal = error
    listed = Paginator(_places(person), _ROWS_ON_A_PAGE).get_page(request.GET.get("page"))
    quotes = Prefetch("evidence", Evidence.objects.select_related("turn")[:2], to_attr="quotes")
    related = _own_items(person).select_related("head", "approved").prefetch_related(quotes)
    items = related.in_bulk([pk for _group, pk in listed])
    # A refused correction comes back in its form, if its item is still on this page.
    corrected = items.get(request.POST.get("item", "")) if "text" in request.POST else None
    if refusal and not corrected:
        raise refusal
    groups: dict[_Group, list[_Row]] = {}
    for group, pk in listed:
        if item := items.get(pk):
            asks = group is _Group.WAITING
            groups.setdefault(group, []).append(
                _Row(item, item.head if asks else item.current, asks)
            )
    context = {
        "token": token,
        "groups": groups,
        "page": listed,
        "refusal": refusal,
        "corrected": corrected,
    }
    return render(
        request, "portal/own.html", context, status=refusal.http_status if refusal else 200
    )


def _places(person: Person) -> list[tuple[_Group, str]]:
    """The group and the item of every row, in the page's order."""
    live = _own_items(person).filter(state__in=LIVE).order_by("-created_at", "pk")
    groups = {
        _Group.WAITING: live.exclude(attention=""),
        _Group.IN_USE: live.filter(state__in=SERVED),
        _Group.ASIDE: live.filter(attention="").exclude(state__in=SERVED),
    }
    return [
        (group, pk) for group, rows in groups.items() for pk in rows.values_list("pk", flat=True)
    ]


@login_not_required
@require_GET
def download(request: HttpRequest, token: str) -> HttpResponse:
    person = person_of(token)
    return export_response(person, _actor(person))


@login_not_required
@require_POST
def forget(request: HttpRequest, token: str) -> HttpResponse:
    try:
        person = person_of(token)
    except ForbiddenError:
        if (found := receipt_behind(token)) is None:
            raise
    else:
        check_typed(request, _("forget"))
        found = erasure.forget(person=person, actor=_actor(person))
    return receipt_response(request, found, "portal/receipt.html", token=token)


@login_not_required
@require_GET
def receipt(request: HttpRequest, token: str) -> HttpResponse:
    if (found := receipt_behind(token)) is None:
        raise NotFoundError(_("There is no receipt, since nothing was erased."))
    return receipt_response(request, found, "portal/receipt.html", token=token)


def _own_items(person: Person) -> QuerySet[Item]:
    """What is about them. How the agent works is for its reviewers to decide."""
    kinds = [name for name, kind in KINDS.items() if kind.is_personal]
    return Item.objects.filter(person=person, kind__in=kinds)


@transaction.atomic
def _act(request: HttpRequest, person: Person) -> str:
    item, actor = find_item(request.POST.get("item", ""), _own_items(person)), _actor(person)
    action, seen = request.POST.get("action"), request.POST.get("revision", "")
    revision = int(seen) if seen.isdecimal() and len(seen) < 10 else 0
    if action == "erase":
        check_typed(request, _("erase"))
        item_erasure.erase(items=[item], actor=actor)
        return _("It is erased.")
    if action == "reject":
        decisions.reject(item=item, revision=revision, actor=actor)
        return _("Rejected “%s”") % item.head.title
    if action == "correct":
        payload = item.spec.parse(request.POST.get("text", "").strip(), item.head.payload)
        item = revise(item=item, payload=payload, revision=revision, actor=actor)
        revision = item.head.number
    elif action != "approve":
        raise InvalidError(_("The form was incomplete. Reload the page and try again."))
    decisions.approve(item=item, revision=revision, actor=actor)
    return _("Approved “%s”") % item.head.title


def _actor(person: Person) -> Actor:
    return Actor(ActorKind.LINK, person.pk)
