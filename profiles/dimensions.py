"""Which tags exist, and the values that each one takes."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, TypeAdapter, ValidationError

from foundation.errors import InvalidError, SetupError
from foundation.safety.scan import scan
from foundation.text.decoding import decode
from foundation.validation import sentences
from profiles import conf

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

LONGEST_NAME = 32
LONGEST_VALUE = 40

_FREE_VALUE = re.compile(r"\w[^<>\[\]{}`#]*")


@dataclass(frozen=True)
class Dimension:
    """With no ``values`` it takes a few words of the person's own.

    One with a ``question`` is part of the first-run questionnaire.
    """

    name: str
    label: "StrOrPromise"
    values: dict[str, "StrOrPromise"] = field(default_factory=dict)
    question: "StrOrPromise" = ""

    def takes(self, value: str) -> bool:
        if self.values:
            return value in self.values
        is_plain = len(value) <= LONGEST_VALUE and value.isprintable()
        return is_plain and bool(_FREE_VALUE.fullmatch(value)) and not scan(value)

    def label_of(self, value: str) -> str:
        return str(self.values.get(value, value))


BUILT_IN = (
    Dimension("language", _("Language"), question=_("Which language should agents answer in?")),
    Dimension(
        "tone",
        _("Tone"),
        {"formal": _("Formal"), "neutral": _("Neutral"), "casual": _("Casual")},
        _("What tone suits you?"),
    ),
    Dimension(
        "verbosity",
        _("Verbosity"),
        {"brief": _("Brief"), "balanced": _("Balanced"), "detailed": _("Detailed")},
        _("How long should answers be?"),
    ),
    Dimension(
        "format",
        _("Format"),
        {"prose": _("Prose"), "bullets": _("Bullets"), "tables": _("Tables")},
    ),
    Dimension(
        "expertise",
        _("Expertise"),
        {"beginner": _("Beginner"), "intermediate": _("Intermediate"), "advanced": _("Advanced")},
        _("How well do you know your field?"),
    ),
    Dimension(
        "autonomy",
        _("Autonomy"),
        {"ask_first": _("Ask first"), "ask_when_risky": _("Ask when risky"), "act": _("Act")},
        _("Should an agent ask before it acts?"),
    ),
    Dimension(
        "risk_profile",
        _("Risk profile"),
        {
            "conservative": _("Conservative"),
            "balanced": _("Balanced"),
            "aggressive": _("Aggressive"),
        },
    ),
    Dimension(
        "decision_style",
        _("Decision style"),
        {
            "data": _("Data"),
            "narrative": _("Narrative"),
            "community": _("Community"),
            "technical": _("Technical"),
        },
    ),
    Dimension(
        "time_horizon",
        _("Time horizon"),
        {"short": _("Short"), "medium": _("Medium"), "long": _("Long")},
    ),
    Dimension(
        "update_frequency",
        _("Update frequency"),
        {
            "on_request": _("On request"),
            "milestones": _("At milestones"),
            "continuous": _("Continuous"),
        },
    ),
    Dimension("units", _("Units"), {"metric": _("Metric"), "imperial": _("Imperial")}),
)

_Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=LONGEST_NAME)]
_Value = Annotated[str, StringConstraints(pattern=r"^\w[\w .+/-]*$", max_length=LONGEST_VALUE)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: str = ""
    values: list[_Value] = Field(default_factory=list)
    question: str = ""


def dimensions() -> dict[str, Dimension]:
    return _load(conf.FILE())


def is_valid(name: str, value: str) -> bool:
    return name in dimensions() and dimensions()[name].takes(value)


def check(name: str, value: str) -> None:
    if name not in dimensions():
        raise InvalidError(
            gettext("There is no tag named “%(name)s”. The tags are: %(tags)s.")
            % {"name": name, "tags": ", ".join(dimensions())}
        )
    dimension = dimensions()[name]
    if dimension.takes(value):
        return
    words = {"tag": dimension.label, "values": ", ".join(dimension.values), "most": LONGEST_VALUE}
    if dimension.values:
        raise InvalidError(gettext("%(tag)s takes one of: %(values)s.") % words)
    raise InvalidError(gettext("%(tag)s takes plain words, of up to %(most)d characters.") % words)


@cache
def _load(path: str) -> dict[str, Dimension]:
    if not path:
        return {dimension.name: dimension for dimension in BUILT_IN}
    return {
        name: Dimension(
            name,
            table.label or _spoken(name),
            {value: _spoken(value) for value in table.values},
            table.question,
        )
        for name, table in _tables(Path(path).expanduser()).items()
    }


def _tables(path: Path) -> dict[str, _Table]:
    try:
        text = decode(path.read_bytes())
        if tables := TypeAdapter(dict[_Name, _Table]).validate_python(tomllib.loads(text)):
            return tables
        cause = "it names no tag"
    except OSError as error:
        cause = str(error.strerror)
    except ValidationError as error:
        cause = sentences(error)[0].rstrip(".")
    except (InvalidError, ValueError) as error:
        cause = str(error).rstrip(".")
    raise SetupError(
        f"The tags in {path} can't be read: {cause}. Give each tag a table such as "
        f'[tone] with values = ["formal", "casual"], or unset {conf.FILE.variable}.'
    )


def _spoken(word: str) -> str:
    return word[:1].upper() + word[1:].replace("_", " ")
