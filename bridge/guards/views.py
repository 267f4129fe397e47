from collections.abc import Iterable, Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from bridge.guards import panels, proposals
from bridge.guards.kind import KIND, RULE_KINDS, Guard, GuardForm, can_be_guarded
from foundation.accounts.access import Viewer, page
from foundation.errors import ForbiddenError, InvalidError
from learning.review.kinds import kind_named
from learning.review.models import Item
from learning.review.states import State


class _RuleForm(forms.Form):
    def __init__(self, data: Mapping[str, Any] | None, rules: Iterable[Item]) -> None:
        super().__init__(data)
        groups: dict[str, list[tuple[str, str]]] = {}
        for rule in filter(can_be_guarded, rules):
            place = f" · {rule.project.label}" if rule.project else ""
            label = Truncator(rule.current.title).chars(100) + place
            groups.setdefault(str(rule.spec.plural), []).append((rule.pk, label))
        self.has_rules = bool(groups)
        self.fields["rule"] = forms.ChoiceField(label=_("Rule"), choices=list(groups.items()))


@page("GET", "POST")
def choose(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    """Stands in for the page that adds an item of any other kind."""
    person = viewer.subject_to_act_for(request)
    rules = Item.objects.served().filter(person=person, kind__in=RULE_KINDS)
    rules = rules.select_related("head", "project", "person").order_by("-created_at")
    form = _RuleForm(request.POST if request.method == "POST" else None, rules)
    if form.is_valid():
        return redirect("guards:add", form.cleaned_data["rule"])
    context = {"form": form}
    return render(request, "guards/choose.html", context, status=422 if form.is_bound else 200)


@page("GET", "POST")
def add(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    rule = viewer.get(Item.objects.select_related("head", "approved", "person"), pk)
    if not viewer.can_write:
        raise ForbiddenError(_("An auditor can read, but not change anything."))
    suggested = proposals.suggestion_for(rule)
    initial = kind_named(KIND).form_initial(suggested) if suggested else None
    form = GuardForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            guard = Guard.of(rule.pk, **form.cleaned_data)
            item = proposals.propose_guard(rule=rule, guard=guard, actor=viewer.actor)
        except InvalidError as error:
            form.add_error(None, str(error))
        else:
            if item.state == State.PENDING:
                messages.success(request, _("Check what it would have stopped, then approve it."))
            else:
                messages.warning(request, _("This is here already."))
            return redirect(item)
    context = {"rule": rule, "form": form, "is_suggested": bool(suggested)}
    return render(request, "guards/add.html", context, status=422 if form.is_bound else 200)


@page()
def past(request: HttpRequest, viewer: Viewer, pk: str) -> HttpResponse:
    guard = viewer.get(Item.objects.filter(kind=KIND), pk)
    return render(request, "guards/past.html", panels.past_calls(viewer, guard))
