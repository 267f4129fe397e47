"""Recognise Signoff's own output where it comes back inside a conversation."""

import re

# The first line of every prompt that a command gets. A program that Signoff runs as its model may
# keep a transcript, which must teach it nothing.
OWN_CALL = "This is Signoff's own call to a model, and no conversation with a person."

_WHOLE_BLOCK = re.compile(
    r"<!-- signoff:begin\b(?:(?!<!-- signoff:begin).)*?<!-- signoff:end\b[^>\n]*>"
    r"|<(signoff-(?:context|packet))>(?:(?!<\1>).)*?</\1>",
    re.DOTALL,
)
# A block whose end was cut off runs to the end of the text.
_SERVED = re.compile(
    r"<!--\s*signoff:begin\b.*?(?:<!--\s*signoff:end\b[^>]*>|\Z)"
    r"|<(signoff[\w-]*)(?:\s[^<>]*)?>.*?(?:</\1>|\Z)"
    r"|^[^\n]*<!--\s*signoff:[^\n]*(?:\n  [^\n]*)*",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)


def leave_out_served(text: str) -> str:
    """For storing: a copy of an item would outlive its withdrawal or erasure.

    Only whole blocks go, since a marker with no end may be just talk about it.
    """
    return _WHOLE_BLOCK.sub("\n", text) if "signoff" in text else text


def without_served(text: str) -> str:
    """The text at its own length, with line breaks in place of what Signoff wrote."""
    if "signoff" not in text.lower():
        return text
    return _SERVED.sub(lambda block: "\n" * len(block[0]), text)
