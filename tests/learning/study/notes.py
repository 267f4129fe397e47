"""What the tests of the study share."""

import json
import re

from learning.review.models import Item

NOTHING = {"notes": []}


def note(text, *quotes, kind="preference", stated=True, **more):
    return {"kind": kind, "text": text, "stated": stated, "quotes": list(quotes), **more}


def about(known, *arguments, **more):
    """A note about the known entry whose text holds ``known``."""

    def written(data):
        [entry] = [each for each in data["known"] if known in each["text"]]
        return note(*arguments, known=entry["id"], **more)

    return written


def data_of(packet):
    found = re.findall(r'<data name="(\w+)">(.*?)</data>', packet["prompt"], re.DOTALL)
    return {name: json.loads(value) for name, value in found}


def typed_in(data):
    lines = [line for conversation in data["conversations"] for line in conversation["lines"]]
    return [line.removeprefix("person: ") for line in lines if line.startswith("person: ")]


def inbox():
    pending = Item.objects.filter(state="pending").order_by("created_at")
    return [item.head.text for item in pending]
