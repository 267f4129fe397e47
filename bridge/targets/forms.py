from pathlib import Path
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from bridge.targets.types import all_types
from foundation.people.models import Agent, Person, Project


class _ProjectField(forms.ModelChoiceField[Project]):
    def label_from_instance(self, obj: Project) -> str:
        return obj.label


class TargetForm(forms.Form):
    type = forms.ChoiceField(label=_("Type"), initial="markdown")
    location = forms.CharField(
        label=_("Path or URL"),
        max_length=2000,
        help_text=_(
            "A file for Markdown, a folder for skills or a palace, a URL for a webhook. "
            "For an agent, its own folder, or the project's root."
        ),
    )
    project = _ProjectField(
        Project.objects.none(),
        label=_("Project"),
        required=False,
        empty_label=_("None: what applies everywhere"),
        help_text=_("A project's items go only to a target of that project."),
    )
    everywhere = forms.BooleanField(
        label=_("With a project: also write what applies everywhere, personal facts included"),
        required=False,
    )
    agent = forms.ModelChoiceField(
        Agent.objects.order_by("name"),
        label=_("Agent"),
        required=False,
        empty_label=_("None in particular"),
        help_text=_("The target also gets the items that are for this agent alone."),
    )
    digests = forms.BooleanField(label=_("MemPalace: also file approved digests"), required=False)

    def __init__(
        self, person: Person | None, data: QueryDict | None, initial: dict[str, Any]
    ) -> None:
        super().__init__(data, initial=initial, label_suffix="")
        types, projects = self.fields["type"], self.fields["project"]
        assert isinstance(types, forms.ChoiceField) and isinstance(projects, _ProjectField)
        types.choices = sorted((name, kind.label) for name, kind in all_types().items())
        projects.queryset = Project.objects.filter(person=person)

    def clean_location(self) -> str:
        location: str = self.cleaned_data["location"]
        # The server's working folder means nothing to someone in a browser.
        if not ("://" in location or location.startswith("~") or Path(location).is_absolute()):
            raise forms.ValidationError(_("Give the whole path, such as ~/notes/AGENTS.md."))
        return location
