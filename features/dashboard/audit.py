from datetime import date

from django import forms
from django.contrib import messages
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from features.dashboard import audit_csv
from foundation.accounts.access import Viewer, page
from foundation.accounts.forgotten import Withheld
from foundation.accounts.whose import EVERYONE, MINE
from foundation.audit import chain
from foundation.audit.actors import Actor, ActorKind
from foundation.audit.log import ACTIONS
from foundation.audit.models import Entry
from foundation.errors import ForbiddenError
from foundation.people.models import Person
from foundation.web.responses import paged
from learning.review.models import Item, Revision


def _actions() -> list[tuple[str, str]]:
    labelled = [
        (name, f"{name.partition('.')[0]}: {action.label}") for name, action in ACTIONS.items()
    ]
    return [("", str(_("Any action"))), *sorted(labelled, key=lambda pair: pair[1])]


class EntryFilter(forms.Form):
    action = forms.ChoiceField(label=_("Action"), choices=_actions, required=False)
    actor = forms.ChoiceField(
        label=_("By"), choices=[("", _("Anyone")), *ActorKind.choices], required=False
    )
    since = forms.DateField(
        label=_("From"), required=False, widget=forms.DateInput({"type": "date"})
    )
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))
    item = forms.SlugField(required=False, widget=forms.HiddenInput)
    person = forms.SlugField(required=False, widget=forms.HiddenInput)

    LOOKUPS = {
        "action": "action",
        "actor": "actor__startswith",
        "since": "at__date__gte",
        "until": "at__date__lte",
        "item": "item_ref",
        "person": "person_ref",
    }

    def entries(self, viewer: Viewer) -> QuerySet[Entry]:
        self.is_valid()
        chosen: dict[str, str | date] = self.cleaned_data
        if chosen.get("person") in ("", MINE, EVERYONE):
            # The log itself is never thinned: with everyone shown, it has the demo's entries too.
            chosen["person"] = viewer.whose.person.pk if viewer.whose.person else ""
        entries = Entry.objects.filter(**{self.LOOKUPS[k]: v for k, v in chosen.items() if v})
        if not viewer.sees_all:
            theirs = Q(person_ref__in=viewer.people().values("pk"))
            entries = entries.filter(theirs | Q(actor=str(viewer.actor)))
        return entries.order_by("-pk")


@page()
def log(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    form = EntryFilter(request.GET)
    if request.GET.get("format") == "csv":
        response = HttpResponse(content_type="text/csv; charset=utf-8")
        response["Content-Disposition"] = 'attachment; filename="signoff-audit.csv"'
        audit_csv.write(form.entries(viewer), response, viewer.actor)
        return response
    entries = paged(request, form.entries(viewer))
    items = viewer.visible(Item.objects.prefetch_related("revisions")).in_bulk(
        {e.item_ref for e in entries}
    )
    people = Person.objects.in_bulk({entry.person_ref for entry in entries})
    rows = [
        (entry, ACTIONS.get(entry.action), _revision(entry, items), people.get(entry.person_ref))
        for entry in entries
    ]
    actors = {Actor.parse(entry.actor) for entry in entries}
    users = [actor.id for actor in actors if actor.kind == ActorKind.USER and actor.id.isdigit()]
    withheld = Withheld(User.objects.filter(pk__in=users))
    context = {"form": form, "page": entries, "rows": rows, "withheld": withheld}
    return render(request, "audit/log.html", context)


def _revision(entry: Entry, items: dict[str, Item]) -> Revision | None:
    """The one that it names, else the last that had been approved by then, else the first."""
    if (item := items.get(entry.item_ref)) is None:
        return None
    revisions = sorted(item.revisions.all(), key=lambda revision: revision.number)
    named = [one for one in revisions if one.number == entry.details.get("revision")]
    approved = [one for one in revisions if one.approved_at and one.approved_at <= entry.at]
    return (named or approved or revisions[:1])[-1]


@page("POST", own_account=True)
def verify(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    if not viewer.sees_all:
        raise ForbiddenError(_("Only an admin or an auditor can do this."))
    verdict = chain.verify()
    if verdict.problem:
        messages.error(request, verdict.problem)
    else:
        messages.success(request, _("All %d entries are as they were written.") % verdict.entries)
    return redirect("audit")
