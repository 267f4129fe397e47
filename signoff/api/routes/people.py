"""Export and erasure, for that person or an admin."""

from typing import Any

from django.http import HttpResponse
from ninja import Router

from foundation.data_rights import erasure, receipts
from foundation.data_rights.export import export
from signoff.api import shapes
from signoff.api.auth import UserRequest, for_users
from signoff.api.bodies import json_response

router = Router(auth=for_users, tags=["People"])


class Export(shapes.Open):
    person: str
    exported_at: str
    items: list[shapes.Item]


class Receipt(shapes.Open):
    id: str
    at: str
    key_destroyed: bool
    counts: dict[str, int]
    outstanding: list[str]
    out_of_reach: list[str]


@router.get("/people/{path:person}/export", response=Export)
def export_person(request: UserRequest, person: str) -> HttpResponse:
    """Everything that is stored about a person."""
    return json_response(export(person=request.auth.whole_person(person), actor=request.auth.actor))


@router.delete("/people/{path:person}", response=Receipt)
def forget_person(request: UserRequest, person: str) -> dict[str, Any]:
    """Erase a person and destroy their key. This can't be undone."""
    receipt = erasure.forget(person=request.auth.whole_person(person), actor=request.auth.actor)
    return receipts.receipt_json(receipt)
