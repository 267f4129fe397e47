"""Who is calling. Routes and tools fetch people and items only through a caller."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from conversations.projects import find_project, place_of
from foundation.accounts.access import Viewer
from foundation.accounts.access_log import audited_viewing
from foundation.audit.actors import Actor, ActorKind
from foundation.errors import ForbiddenError, NotFoundError, SignoffError
from foundation.people import directory
from foundation.people.models import ME, Agent, Person
from foundation.tokens import conf, limits
from foundation.tokens.actions import digest_of
from foundation.tokens.models import Token
from learning.review.models import Item, Scope

# A write for every request would cost more than most requests do.
_USE_NOTED_EVERY = timedelta(hours=1)


class UnknownTokenError(SignoffError):
    http_status = 401

    def __init__(self) -> None:
        super().__init__(
            _(
                "The token is missing, unknown or revoked. Send `Authorization: Bearer TOKEN`, "
                "with one from `signoff token create`."
            )
        )


@dataclass(frozen=True, kw_only=True)
class Caller:
    """``key`` is what rate limits are counted by. ``bound`` names the only person it reaches."""

    key: str
    bound: str = ""
    # Saves looking up the bound person, who came with the token.
    known: Person | None = None

    def identifier(self, named: str | None) -> str:
        if self.bound and named and named != self.bound:
            raise ForbiddenError(_("This token is bound to another person."))
        return self.bound or named or ME

    def find_person(self, named: str | None) -> Person | None:
        identifier = self.identifier(named)
        return self.known or directory.find_person(identifier)

    def ensure_person(self, named: str | None) -> Person:
        return self.find_person(named) or directory.ensure_person(self.identifier(named))

    def _about_bound(self) -> Q:
        return Q(person__lookup=directory.lookup_of(self.bound)) if self.bound else Q()


@dataclass(frozen=True, kw_only=True)
class AgentCaller(Caller):
    """``project`` is the folder that it was started in, for a request that names none."""

    agent: Agent
    scopes: frozenset[str] = frozenset()
    project: str = ""

    @property
    def actor(self) -> Actor:
        return Actor(ActorKind.AGENT, self.agent.pk)

    def require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise ForbiddenError(
                _("This needs the %(scope)s scope, which a person grants with `--scope %(scope)s`.")
                % {"scope": scope}
            )

    def scope(self, person: Person | None, project: str | None) -> Scope:
        """A project that is not known has no items, so it counts as none."""
        named = (project or self.project).strip()
        found = find_project(person, place_of(named)) if person and named else None
        return Scope(self.agent.pk, found.pk if found else None)

    def items(self) -> QuerySet[Item]:
        """Those that it may know of. Only ``approved`` of a served one may be shown to it."""
        owners = Q(person__pool_of=self.agent) | Q(self._about_bound(), person__pool_of=None)
        return Item.objects.filter(owners, Q(scope_agent=None) | Q(scope_agent=self.agent))

    def item(self, pk: str) -> Item:
        return _item_among(self.items(), pk)


@dataclass(frozen=True, kw_only=True)
class UserCaller(Caller):
    viewer: Viewer

    @property
    def actor(self) -> Actor:
        return self.viewer.actor

    def items(self) -> QuerySet[Item]:
        return self.viewer.visible(Item.objects.filter(self._about_bound()))

    def item(self, pk: str) -> Item:
        return _item_among(self.items(), pk)

    def viewing(self) -> AbstractContextManager[None]:
        """Audits each other person whose data is opened inside it."""
        return audited_viewing(self.actor, self.viewer.identifier)

    def whole_person(self, named: str) -> Person:
        """For export and erasure, which are the person's own to ask for, or an admin's."""
        identifier = self.identifier(named)
        if identifier != self.viewer.identifier and not self.viewer.is_admin:
            raise ForbiddenError(_("Only that person or an admin can do this."))
        return directory.get_person(identifier)


def authenticate(secret: str) -> AgentCaller | UserCaller:
    """Every call reads the token's row and counts against its rate limit."""
    rows = Token.objects.filter(digest=digest_of(secret), revoked_at=None)
    token = next(iter(rows.select_related("agent", "person")), None)
    if token is None or (token.user and not token.user.is_active):
        raise UnknownTokenError
    limits.spend(conf.REQUESTS_PER_MINUTE, token.pk)
    now = timezone.now()
    if token.used_at is None or token.used_at < now - _USE_NOTED_EVERY:
        rows.update(used_at=now)
    person = token.person
    bound = person.identifier if person else ""
    if token.agent:
        scopes = frozenset(token.scopes)
        return AgentCaller(
            key=token.pk, bound=bound, known=person, agent=token.agent, scopes=scopes
        )
    assert token.user is not None
    return UserCaller(key=token.pk, bound=bound, known=person, viewer=Viewer.of(token.user))


def authenticate_agent(secret: str) -> AgentCaller:
    caller = authenticate(secret)
    if isinstance(caller, AgentCaller):
        return caller
    raise ForbiddenError(_("This needs an agent's token: `signoff token create --agent NAME`."))


def authenticate_user(secret: str, *, to_write: bool) -> UserCaller:
    caller = authenticate(secret)
    if isinstance(caller, AgentCaller):
        raise ForbiddenError(_("An agent's token can propose and read. Only a person can do this."))
    if to_write and not caller.viewer.can_write:
        raise ForbiddenError(_("An auditor can read, but not change anything."))
    return caller


def bearer(header: str) -> str:
    """The token in an ``Authorization`` header."""
    scheme, _space, secret = header.strip().partition(" ")
    if scheme.lower() != "bearer" or not secret:
        raise UnknownTokenError
    return secret.strip()


def _item_among(items: QuerySet[Item], pk: str) -> Item:
    if pk.isalnum() and (item := items.filter(pk=pk).select_related("head", "approved").first()):
        return item
    raise NotFoundError(_("There is no such item. It may have been erased."))
