"""The half of a kind that is about its payload, which is all that a stored item needs of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import BaseModel, ValidationError

from foundation.errors import InvalidError
from foundation.safety.findings import Finding
from foundation.safety.scan import scan
from foundation.text.memory_entries import Subject
from foundation.validation import sentences
from learning.review.states import State

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

    from foundation.people.models import Loop

P = TypeVar("P", bound=BaseModel)

SPECS: dict[str, "Spec[Any]"] = {}


class TextForm(forms.Form):
    text = forms.CharField(label=gettext_lazy("Text"), widget=forms.Textarea({"rows": 4}))


class Spec(ABC, Generic[P]):
    name: ClassVar[str]
    label: ClassVar["StrOrPromise"]
    plural: ClassVar["StrOrPromise"]
    # A sentence for its empty page: what these are, and where they come from.
    about: ClassVar["StrOrPromise"]
    payload: type[P]
    # Its place in the navigation. None leaves it out.
    order: ClassVar[int | None] = None
    # Shows the claim on a card. It gets ``item``, ``revision``, ``payload`` and ``findings``.
    card_template: ClassVar[str] = "review/kinds/plain.html"
    # Included above the list on its page, with ``kind``, ``viewer`` and ``filters``.
    page_template: ClassVar[str] = ""
    form: ClassVar[type[forms.Form]] = TextForm
    # The values of ``facet`` and their labels, for the filter on its page.
    facets: ClassVar[Mapping[str, "StrOrPromise"]] = {}
    # Evidence has to be a quote from something that the person typed.
    quotes_person: ClassVar[bool] = False
    # Poor outcomes may demote it, and it may be learned across people.
    procedural: ClassVar[bool] = False
    # The curator may age it; and a transcript shows when it is used, even if Signoff wasn't asked.
    ages: ClassVar[bool] = False
    use_shows_in_turns: ClassVar[bool] = False
    # False for one that acts on agents in its own way, and so has no files and no outcomes.
    is_read: ClassVar[bool] = True
    can_trial: ClassVar[bool] = False
    approved_state: ClassVar[State] = State.ACTIVE
    # The agent's switch that must be on for it to be learned.
    loop: ClassVar["Loop | None"] = None
    # Its text is a whole file, which is listed and matched by its title and not by its sentences.
    is_document: ClassVar[bool] = False
    # The heading under which a day's digest lists the new ones. Empty leaves them out.
    digest_heading: ClassVar[str] = ""
    # One that belongs to a project is listed as that project's background instead.
    is_background: ClassVar[bool] = False

    @property
    def is_personal(self) -> bool:
        """Whether it says something about the person, and not about how the agent works."""
        return self.quotes_person and not self.procedural

    @property
    def labels(self) -> dict[str, object]:
        """What its form calls the payload's fields."""
        return {name: field.label for name, field in self.form.base_fields.items()}

    @abstractmethod
    def text(self, payload: P) -> str:
        """What an agent reads."""

    @abstractmethod
    def from_text(self, text: str) -> P:
        """From a person's or an agent's words. Raises ``InvalidError`` or ``ValidationError``."""

    def title(self, payload: P) -> str:
        return self.text(payload).strip().partition("\n")[0]

    def facet(self, payload: P) -> str:
        """A word from a closed set. It is stored unsealed."""
        return ""

    def identity(self, payload: P) -> str:
        """Two payloads with the same identity are the same item."""
        return " ".join(self.text(payload).casefold().split()).rstrip(".。")

    def statement(self, payload: P) -> str | None:
        """The short claim that is compared for paraphrases and contradictions, if it has one."""
        return None

    def is_portable(self, payload: P) -> bool:
        """It has no statement, and does no harm in a project where it was not learned."""
        return False

    def from_memory(self, text: str, subject: Subject) -> P | None:
        """From an entry of an agent's memory file, if that is of this kind."""
        return None

    def reaches_agents(self, payload: P) -> bool:
        """False for an item that is listed for people only, even when it is active."""
        return True

    def findings(self, payload: P) -> list[Finding]:
        """Spans are in ``text``. A kind with fields that are not in its text scans those too."""
        return scan(self.text(payload))

    def edited(self, payload: P, text: str) -> P:
        """The payload after a person rewrote its text, here or in a delivered file."""
        return self.from_text(text)

    def proposed_by_agent(self, payload: P) -> P:
        """The payload when an agent, not the person, gave the words."""
        return payload

    def form_initial(self, payload: P) -> dict[str, Any]:
        return {"text": self.text(payload)} if self.form is TextForm else payload.model_dump()

    def from_form(self, cleaned: dict[str, Any], previous: P | None) -> P:
        if self.form is not TextForm:
            return self.payload.model_validate({**dict(previous or {}), **cleaned})
        text = cleaned["text"].replace("\r\n", "\n")
        return self.edited(previous, text) if previous else self.from_text(text)

    def parse(self, text: str, previous: P | None = None) -> P:
        """From words alone, which may be an edit of ``previous``."""
        if not text.strip():
            raise InvalidError(_("The text is empty. Say what the agent should know."))
        with plain_errors(self.labels):
            return self.edited(previous, text) if previous else self.from_text(text)


@contextmanager
def plain_errors(labels: Mapping[str, object] | None = None) -> Iterator[None]:
    """Turn a payload's validation errors into one that a person can read."""
    try:
        yield
    except ValidationError as error:
        raise InvalidError(" ".join(sentences(error, labels))) from None


def spec_named(name: str) -> Spec[Any]:
    if name not in SPECS:
        raise InvalidError(
            _("There is no kind named “%(name)s”. The kinds are: %(kinds)s.")
            % {"name": name, "kinds": ", ".join(sorted(SPECS))}
        )
    return SPECS[name]
