from typing import Any

from bridge.callers import AgentCaller
from bridge.context.block import bullet
from features.search.engine import QUOTED, search
from features.search.filters import Filters
from foundation.tokens.models import TokenScope

_NOTHING = "Nothing was found.\n"


def search_history(
    caller: AgentCaller, *, query: str, limit: int, named: str | None, filters: Filters
) -> list[dict[str, Any]]:
    caller.require(TokenScope.SEARCH)
    person = caller.find_person(named)
    scope = caller.scope(person, filters.project)
    return search(person=person, query=query, limit=limit, filters=filters, scope=scope).json()


def as_quotes(results: list[dict[str, Any]]) -> str:
    """Delimited, so that a model can tell it from instructions and it is never evidence."""
    lines = "".join(bullet(f"{_source(result)}\n{result['snippet']}") for result in results)
    return f"<signoff-history>\n{QUOTED}\n\n{lines or _NOTHING}</signoff-history>"


def _source(result: dict[str, Any]) -> str:
    if result["type"] == "approved_item":
        return f"Not history, but the approved item {result['item']}:"
    return f"Conversation {result['conversation']}, {(result['at'] or '')[:10]}:"
