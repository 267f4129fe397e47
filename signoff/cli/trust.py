from enum import StrEnum
from typing import Annotated

import typer

from signoff.cli.base import AsJson, command, show


class Result(StrEnum):
    SUCCESS = "success"
    FAILURE = "failure"
    ABORTED = "aborted"
    CANCELLED = "cancelled"


@command("outcome")
def outcome(
    id: str,
    result: Result,
    key: Annotated[str, typer.Option(help="Count it once, however often this key is sent.")] = "",
    as_json: AsJson = False,
) -> None:
    """Record whether an item worked. Aborted and cancelled work is not counted."""
    from foundation.audit.actors import CLI
    from learning.review.listing import find_item, item_json
    from learning.trust.explanation import explain
    from learning.trust.outcomes import record_outcome

    item = record_outcome(item=find_item(id), result=result, key=key, actor=CLI)
    show(item_json(item), explain(item), as_json)
