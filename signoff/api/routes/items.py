"""The reviewer's routes."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from ninja import Router
from pydantic import BaseModel, Field

from foundation.people import directory
from learning.review import decisions
from learning.review.listing import item_json, items_json, matching
from learning.review.models import Item
from signoff.api import shapes
from signoff.api.auth import UserRequest, for_users
from signoff.api.bodies import json_response

router = Router(auth=for_users, tags=["Review"])


class Seen(BaseModel):
    revision: int = Field(strict=True, description="The revision that the reviewer read.")


@router.get("/items", response=list[shapes.Item])
def list_items(
    request: UserRequest, kind: str = "", state: str = "", person: str = "", waiting: bool = False
) -> HttpResponse:
    """Every matching item that the user may see. `waiting` keeps those that need a decision."""
    items = matching(request.auth.items(), kind=kind, state=state)
    if person:
        items = items.filter(person__lookup=directory.lookup_of(request.auth.identifier(person)))
    if waiting:
        items = items.exclude(attention="")
    with request.auth.viewing():
        return json_response(items_json(items.only("pk"), request.auth.viewer))


@router.get("/items/{id}", response=shapes.Item)
def get_item(request: UserRequest, id: str) -> dict[str, Any]:
    with request.auth.viewing():
        return item_json(request.auth.item(id), request.auth.viewer)


@router.post("/items/{id}/approve", response=shapes.Item)
def approve(request: UserRequest, id: str, body: Seen) -> dict[str, Any]:
    """Sign off on exactly this revision. An outdated one gets 409."""
    return _decide(decisions.approve, request, id, body)


@router.post("/items/{id}/reject", response=shapes.Item)
def reject(request: UserRequest, id: str, body: Seen) -> dict[str, Any]:
    """Turn down what waits. For an approved item that is the change, and the item stays."""
    return _decide(decisions.reject, request, id, body)


@router.post("/items/{id}/retire", response=shapes.Item)
def retire(request: UserRequest, id: str, body: Seen) -> dict[str, Any]:
    """Stop serving an item, and take back what was written for it."""
    return _decide(decisions.retire, request, id, body)


def _decide(
    decide: Callable[..., Item], request: UserRequest, id: str, body: Seen
) -> dict[str, Any]:
    item = request.auth.item(id)
    with request.auth.viewing():
        item = decide(item=item, revision=body.revision, actor=request.auth.actor)
        return item_json(item, request.auth.viewer)
