from dataclasses import dataclass

from django.db import models
from django.utils.translation import gettext_lazy as _


class ActorKind(models.TextChoices):
    USER = "user", _("A signed-in user")
    CLI = "cli", _("The command line")
    LINK = "link", _("The person, by a signed link")
    STANDING = "standing", _("A standing decision")
    AGENT = "agent", _("An agent")
    SYSTEM = "system", _("Signoff")


@dataclass(frozen=True, slots=True)
class Actor:
    """Who acts. ``id`` is opaque: a user's, an agent's or a person's primary key."""

    kind: str
    id: str = ""

    @property
    def is_person(self) -> bool:
        return self.kind in (ActorKind.USER, ActorKind.CLI, ActorKind.LINK)

    @property
    def can_sign_off(self) -> bool:
        return self.is_person or self.kind == ActorKind.STANDING

    def __str__(self) -> str:
        return f"{self.kind}:{self.id}"

    @classmethod
    def parse(cls, text: str) -> "Actor":
        kind, _colon, id_ = text.partition(":")
        return cls(kind, id_)


SYSTEM = Actor(ActorKind.SYSTEM)
CLI = Actor(ActorKind.CLI)
