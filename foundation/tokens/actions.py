"""Making and revoking tokens. Only a hash is stored, so a token is shown once."""

import hashlib
import secrets
from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.accounts.forgotten import login_of
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.errors import ConflictError, ForbiddenError, InvalidError, NotFoundError
from foundation.ids import new_id
from foundation.people import agents, directory
from foundation.people.models import Agent, Person, Receipt
from foundation.tokens.models import Token, TokenScope

PREFIX = "signoff_"
LONGEST_LABEL = 80

CREATED = Action("token.created", gettext_lazy("Made a token"))
REVOKED = Action("token.revoked", gettext_lazy("Revoked a token"))


@transaction.atomic
def create_token(
    *,
    actor: Actor,
    agent: Agent | None = None,
    user: User | None = None,
    person: Person | None = None,
    scopes: Iterable[str] = (),
    label: str = "",
    once: str = "",
) -> tuple[Token, str]:
    """The row and the secret. With ``person``, the token reaches nobody else.

    ``once`` becomes its id, so that a request which is repeated is refused.
    """
    scopes = sorted(set(scopes))
    if not actor.is_person:
        raise ForbiddenError(_("Only a person can make a token."))
    if (agent is None) == (user is None):
        raise InvalidError(_("A token is for an agent or for a user. Name one of the two."))
    if user and scopes:
        raise InvalidError(_("A user's token has no scopes: it can do what that user's role can."))
    if unknown := set(scopes).difference(TokenScope.values):
        raise InvalidError(
            _("There is no scope named “%(name)s”. The scopes are: %(scopes)s.")
            % {"name": min(unknown), "scopes": ", ".join(TokenScope.values)}
        )
    if len(label) > LONGEST_LABEL:
        raise InvalidError(_("A label takes up to %d characters.") % LONGEST_LABEL)
    if person:
        directory.lock(person.pk)
    secret = PREFIX + secrets.token_hex(24)
    token = Token(
        id=once or new_id(),
        digest=digest_of(secret),
        ending=secret[-4:],
        label=label.strip(),
        agent=agent,
        user=user,
        person=person,
        scopes=scopes,
    )
    try:
        token.save(force_insert=True)
    except IntegrityError:
        raise ConflictError(
            _("That token was made already, and is not shown again. If you lost it, revoke it.")
        ) from None
    holder = {"agent": agent.pk} if agent else {"user": str(token.user_id)}
    CREATED.record(actor, person=token.person_id, item="", token=token.pk, **holder)
    return token, secret


@transaction.atomic
def create_agent_token(
    *,
    actor: Actor,
    agent_name: str,
    identifier: str = "",
    scopes: Iterable[str] = (),
    label: str = "",
    learn: bool = False,
    once: str = "",
) -> tuple[Token, str]:
    """By names, adding the agent and the person if they are new. ``learn`` starts every loop."""
    agent, _created = agents.ensure_agent(name=agent_name, actor=actor, learn=learn)
    if learn:
        switches = dict.fromkeys(agents.loop_switches(), True)
        agents.set_switches(agent=agent, switches=switches, actor=actor)
    person = directory.ensure_person(identifier) if identifier else None
    return create_token(
        actor=actor, agent=agent, person=person, scopes=scopes, label=label, once=once
    )


@transaction.atomic
def revoke(*, token: Token, actor: Actor) -> None:
    """It stops working at once, in every process."""
    now = timezone.now()
    if Token.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=now):
        token.revoked_at = now
        REVOKED.record(actor, person=token.person_id, token=token.pk)


def find_token(reference: str) -> Token:
    """By its id or by the token itself."""
    found = Token.objects.filter(digest=digest_of(reference)).first()
    if found is None and reference.isalnum():
        found = Token.objects.filter(pk=reference).first()
    if found is None:
        raise NotFoundError(_("There is no such token. `signoff token list` gives their ids."))
    return found


def digest_of(secret: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def token_json(token: Token) -> dict[str, Any]:
    times = {name: getattr(token, name) for name in ("created_at", "used_at", "revoked_at")}
    return {
        "id": token.pk,
        "ending": token.ending,
        "label": token.label,
        "agent": token.agent.name if token.agent else None,
        "user": token.user.username if token.user else None,
        "person": token.person.identifier if token.person else None,
        "scopes": token.scopes,
        **{name: time and time.isoformat() for name, time in times.items()},
    }


def with_person(person: Person, receipt: Receipt) -> None:
    """Those that are bound to the person go with their row, and are counted already."""
    if (user := login_of(person)) is None:
        return
    if count := Token.objects.filter(user=user).exclude(person=person).delete()[0]:
        receipt.counts["tokens"] = receipt.counts.get("tokens", 0) + count
