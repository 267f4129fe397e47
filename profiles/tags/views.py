from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from foundation.accounts.access import Viewer, page
from foundation.errors import InvalidError
from foundation.people.models import Person
from foundation.web import panels
from foundation.web.responses import back
from profiles.dimensions import dimensions
from profiles.preferences.owners import is_owner, owned_subject
from profiles.tags import questionnaire
from profiles.tags.actions import own_tags, set_tags
from profiles.tags.forms import QuestionsForm, SeedForm, TagsForm
from profiles.tags.models import IN_FORCE, Tag


@panels.panel("my_data", "tags/panel.html", 20)
def _tags(request: HttpRequest, viewer: Viewer, person: Person | None) -> dict[str, Any]:
    form = TagsForm(None, _own_values(person))
    learned = list(
        Tag.objects.filter(IN_FORCE, person=person).select_related("preference__project")
    )
    rows = [
        (form[name], [(tag, dimension.label_of(tag.value)) for tag in learned if tag.name == name])
        for name, dimension in dimensions().items()
    ]
    return {"person": person, "rows": rows, "is_owner": is_owner(viewer, person)}


@panels.panel("welcome_end", "tags/invitation.html", 60)
def _invitation(request: HttpRequest, viewer: Viewer, subject: object) -> dict[str, Any] | None:
    return {} if viewer.can_write and not own_tags(viewer.person) else None


@page("POST")
def save(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    person, form = owned_subject(request, viewer), TagsForm(request.POST, {})
    if not form.is_valid():
        raise InvalidError(" ".join(str(error) for each in form.errors.values() for error in each))
    set_tags(person=person, values=form.cleaned_data, actor=viewer.actor)
    messages.success(request, _("Saved. Agents get these with their next request."))
    return back(request, "my-data")


@page("GET", "POST")
def questions(request: HttpRequest, viewer: Viewer) -> HttpResponse:
    data = request.POST if request.method == "POST" else None
    person = viewer.subject(request)
    seeds, tags = SeedForm(data, label_suffix=""), QuestionsForm(data, _own_values(person))
    if not (seeds.is_valid() and tags.is_valid()):
        context = {"seeds": seeds, "tags": tags, "person": person}
        return render(request, "tags/questions.html", context, status=200 if data is None else 422)
    waiting = questionnaire.answer(
        person=owned_subject(request, viewer),
        tags=tags.cleaned_data,
        facts=seeds.cleaned_data,
        actor=viewer.actor,
    )
    if waiting:
        messages.warning(request, _("Saved, but an answer needs a second look in the inbox."))
    else:
        messages.success(request, _("Saved. You can change your answers on My data."))
    return redirect("inbox")


def _own_values(person: Person | None) -> dict[str, str]:
    return {name: tag.value for name, tag in own_tags(person).items()}
