"""What pydantic refuses, as sentences that a person can act on."""

from collections.abc import Mapping

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from pydantic import ValidationError
from pydantic_core import ErrorDetails

_EMPTY = gettext_lazy("%(field)s is empty. Fill it in.")
_NUMBER = gettext_lazy("%(field)s must be a number.")
_WHOLE = gettext_lazy("%(field)s must be a whole number.")
_LIST = gettext_lazy("%(field)s must be a list.")
_MAPPING = gettext_lazy("%(field)s must be a set of names with their values.")
_ONE_OF = gettext_lazy("%(field)s must be %(expected)s.")
_SWITCH = gettext_lazy("%(field)s must be true or false.")
# By the type of the error. They are filled in from its context.
_SENTENCES = {
    "missing": gettext_lazy("%(field)s is missing. Add it."),
    "extra_forbidden": gettext_lazy("%(field)s is not a known field. Take it out."),
    "string_too_short": _EMPTY,
    "too_short": _EMPTY,
    "string_too_long": gettext_lazy(
        "%(field)s is too long. Shorten it to %(max_length)s characters or fewer."
    ),
    "too_long": gettext_lazy("%(field)s has too many entries. Keep %(max_length)s or fewer."),
    "string_pattern_mismatch": gettext_lazy(
        "%(field)s has a character that it can't hold. Write it as one plain word."
    ),
    "string_type": gettext_lazy("%(field)s must be text."),
    "greater_than_equal": gettext_lazy("%(field)s must be %(ge)s or more."),
    "less_than_equal": gettext_lazy("%(field)s must be %(le)s or less."),
    **dict.fromkeys(("enum", "literal_error"), _ONE_OF),
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), _WHOLE),
    **dict.fromkeys(("float_type", "float_parsing"), _NUMBER),
    **dict.fromkeys(("bool_type", "bool_parsing"), _SWITCH),
    **dict.fromkeys(("list_type", "tuple_type"), _LIST),
    **dict.fromkeys(("dict_type", "model_type"), _MAPPING),
}


def sentences(error: ValidationError, labels: Mapping[str, object] | None = None) -> list[str]:
    """``labels`` are the names under which the person knows the fields."""
    return list(dict.fromkeys(_sentence(cause, labels or {}) for cause in error.errors()))


def _sentence(cause: ErrorDetails, labels: Mapping[str, object]) -> str:
    field, context = _field(cause["loc"], labels), cause.get("ctx", {})
    if cause["type"] == "value_error":
        own = str(context["error"]).rstrip(".。")
        return (
            _("%(field)s: %(cause)s.") % {"field": field, "cause": own}
            if cause["loc"]
            else f"{own}."
        )
    # Text that went through a validator first is measured like a list.
    is_long_text = cause["type"] == "too_long" and isinstance(cause["input"], str)
    known = _SENTENCES.get("string_too_long" if is_long_text else cause["type"])
    sentence = known or _("%(field)s can't be used: %(cause)s.")
    return str(sentence) % {**context, "field": field, "cause": cause["msg"]}


def _field(place: tuple[int | str, ...], labels: Mapping[str, object]) -> str:
    name = ".".join(str(labels.get(part, part)) for part in place if isinstance(part, str))
    if not name:
        return _("What was given")
    if numbers := [part for part in place if isinstance(part, int)]:
        return _("Entry %(number)d of “%(name)s”") % {"number": numbers[-1] + 1, "name": name}
    return f"“{name}”"
