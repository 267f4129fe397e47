from datetime import datetime

from ninja import Router, Schema

from features.portal.links import PortalLink, new_portal_link
from signoff.api.auth import UserRequest, for_users

router = Router(auth=for_users, tags=["People"])


class LinkRequest(Schema):
    person: str


class Link(Schema):
    url: str
    expires_at: datetime


@router.post("/links", response=Link)
def link_to_own_page(request: UserRequest, body: LinkRequest) -> PortalLink:
    """A short-lived link to a person's own page, where they approve, correct, export and erase."""
    return new_portal_link(person=request.auth.whole_person(body.person), actor=request.auth.actor)
