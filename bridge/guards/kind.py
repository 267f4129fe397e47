import shlex
from collections.abc import Mapping
from typing import Annotated, Any, Self

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from bridge.guards import conf
from foundation.errors import InvalidError
from foundation.safety.findings import Finding
from foundation.safety.secrets import mask
from foundation.text.normalize import is_invisible
from foundation.text.shell_tokens import tokens, unquote
from learning.review import kinds
from learning.review.models import Item
from learning.review.states import Attention

KIND = "guard"
RULE_KINDS = ("preference", "lesson", "fact", "skill")

Word = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class Guard(BaseModel):
    """It holds the id of its ``rule`` and no word of it, since the reason is whatever the rule's
    approved revision says at the time."""

    model_config = ConfigDict(frozen=True)

    rule: str
    command: tuple[Word, ...] = Field((), max_length=20)
    unless: tuple[Word, ...] = Field((), max_length=20)
    path: str = Field("", max_length=500)
    block: bool = False

    @classmethod
    def of(
        cls, rule: str, *, command: str = "", unless: str = "", path: str = "", block: bool = False
    ) -> "Guard":
        """From words as a person types them. Raises ``InvalidError``."""
        words = _words(command)
        program = [words[0].rpartition("/")[2] or words[0]] if words else []
        with kinds.plain_errors():
            return cls(
                rule=rule,
                command=(*program, *words[1:]),
                unless=tuple(dict.fromkeys(_words(unless))),
                path=path.strip().replace("\\", "/"),
                block=block,
            )

    @model_validator(mode="after")
    def _is_meaningful(self) -> Self:
        written = " ".join([*self.command, *self.unless, self.path])
        if bool(self.command) == bool(self.path):
            raise ValueError(gettext("Give either a command or a path"))
        if self.path and self.unless:
            raise ValueError(gettext("Only a command can have exceptions"))
        if self.command and (self.command[0][0] == "-" or "=" in self.command[0]):
            raise ValueError(gettext("A command begins with the name of its program"))
        if not all(name.strip("*./ ") for name in (self.path or self.command[0]).split("|")):
            raise ValueError(gettext("That would stop everything. Name a program or a path"))
        if set(self.unless) & set(self.command[1:]):
            raise ValueError(gettext("A word can't be both in the command and an exception"))
        if mask(written) != written or any(is_invisible(char) or char < " " for char in written):
            raise ValueError(gettext("A guard can't hold a secret or a hidden character"))
        return self

    @property
    def line(self) -> str:
        return _joined(self.command)


class GuardForm(forms.Form):
    command = forms.CharField(
        label=_("Command"),
        required=False,
        help_text=_(
            "A program with its subcommand, and any flags that make it wrong: "
            "git push --force|-f. A * stands for any text."
        ),
    )
    unless = forms.CharField(
        label=_("Unless it has"),
        required=False,
        help_text=_("Any one of these words makes the command right: --draft -d."),
    )
    path = forms.CharField(
        label=_("Or a path that must not be edited"),
        required=False,
        help_text=_("As in .gitignore: db/schema.sql, vendor/ or *.lock."),
    )
    block = forms.BooleanField(
        label=_("Always refuse"),
        required=False,
        help_text=_(
            "Otherwise the call is refused once, and goes through if the agent repeats it."
        ),
    )


@kinds.register
class GuardKind(kinds.Kind[Guard]):
    name = KIND
    label = _("Guard")
    plural = _("Guards")
    about = _(
        "A guard stops a command or an edit that breaks one of your rules, and tells the agent the "
        "rule. It catches slips, and is no sandbox."
    )
    payload = Guard
    order = 45
    card_template = "guards/card.html"
    form = GuardForm
    is_read = False

    def text(self, payload: Guard) -> str:
        verb = "Block" if payload.block else "Stop"
        if payload.path:
            return f"{verb} edits of `{payload.path}`"
        excuses = " or ".join(f"`{word}`" for word in payload.unless)
        return f"{verb} `{payload.line}`" + (excuses and f" without {excuses}")

    def from_text(self, text: str) -> Guard:
        raise InvalidError(gettext("Add a guard on its rule's page, or with `signoff guard add`."))

    def facet(self, payload: Guard) -> str:
        """The rule's id, by which a rule's guards are found."""
        return payload.rule

    def identity(self, payload: Guard) -> str:
        return payload.model_copy(
            update={"unless": tuple(sorted(payload.unless))}
        ).model_dump_json()

    def reaches_agents(self, payload: Guard) -> bool:
        return False

    def findings(self, payload: Guard) -> list[Finding]:
        """It names a dangerous command in order to stop it, and no agent reads it as advice."""
        return []

    def caution(self, item: Item) -> str:
        if item.attention != Attention.NOT_STICKING:
            return ""
        return (
            gettext(
                "The agent overrode it %d times in a row. If it stops the wrong calls, edit or "
                "retire it. If the agent was wrong, edit it to always refuse."
            )
            % conf.OVERRIDES()
        )

    def form_initial(self, payload: Guard) -> dict[str, Any]:
        words = {"command": payload.line, "unless": _joined(payload.unless)}
        return words | {"path": payload.path, "block": payload.block}

    def from_form(self, cleaned: Mapping[str, Any], previous: Guard | None) -> Guard:
        return Guard.of(previous.rule, **cleaned) if previous else self.from_text("")


def can_be_guarded(item: Item) -> bool:
    """What an agent has learned across people is nobody's own, and reaches no one's hook."""
    is_rule = item.kind in RULE_KINDS and item.spec.reaches_agents(item.current.payload)
    return is_rule and not item.person.pool_of_id


def guards_of(rule: Item) -> QuerySet[Item]:
    guards = Item.objects.filter(person=rule.person_id, kind=KIND, facet=rule.pk)
    return guards.select_related("head", "approved").order_by("created_at", "pk")


def rule_of(guard: Item) -> Item | None:
    """None only while the two are being erased."""
    return Item.objects.filter(pk=guard.facet).select_related("head", "approved").first()


def _words(text: str) -> list[str]:
    """A bar between two words, with no space around it, offers a choice. It is not a pipe."""
    found = tokens(text.strip().replace(" | ", " ; ").replace("|", "\\|"))
    if any(kind != "word" for kind, _word in found):
        raise InvalidError(gettext("A guard is about one command, with no pipe, ; or redirection."))
    return [unquote(word).replace("\\|", "|") for _kind, word in found]


def _joined(words: tuple[str, ...]) -> str:
    return " ".join(shlex.quote(w) if set(w) & set(" '\";&<>()#`$\\") else w for w in words)
