"""What a signed-in user may see and do. Views fetch objects only through a ``Viewer``."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from django.contrib.auth.models import User
from django.db.models import Model, Q, QuerySet, Subquery
from django.http import HttpRequest, HttpResponseBase, HttpResponseNotAllowed
from django.utils.translation import gettext as _

from foundation.accounts.access_log import audited_viewing
from foundation.accounts.models import Account, Role
from foundation.accounts.whose import EVERYONE, MINE, Whose, choice_of, named_in, remember
from foundation.audit.actors import Actor, ActorKind
from foundation.errors import ConflictError, ForbiddenError, NotFoundError
from foundation.people import demo, directory
from foundation.people.models import Agent, Person
from foundation.rows import the_one

M = TypeVar("M", bound=Model)
Rows = TypeVar("Rows", bound="QuerySet[Model]")
P = ParamSpec("P")

SAFE_METHODS = ("GET", "HEAD")
# How a row belongs to an agent. Where it was said comes before the item that it is evidence for.
_PATHS_TO_AGENT = (
    "agent",
    "conversation__agent",
    "request__conversation__agent",
    "target__agent",
    "item__agent",
)


@dataclass(frozen=True)
class Viewer:
    user: User
    role: str
    # Whose data the dashboard was asked to show. ``whose`` is what came of that.
    choice: str = EVERYONE

    @classmethod
    def of(cls, user: User, choice: str = EVERYONE) -> "Viewer":
        role = the_one(Account.objects.filter(user=user).values_list("role", flat=True))
        return cls(user, role or (Role.ADMIN if user.is_superuser else Role.MEMBER), choice)

    @property
    def actor(self) -> Actor:
        return Actor(ActorKind.USER, str(self.user.pk))

    @property
    def identifier(self) -> str:
        """Of the person that this login is."""
        return self.user.username

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def can_write(self) -> bool:
        return self.role != Role.AUDITOR

    @property
    def sees_all(self) -> bool:
        return self.role in (Role.ADMIN, Role.AUDITOR)

    @cached_property
    def person(self) -> Person | None:
        """None until something is stored about them, and after they are forgotten."""
        return directory.find_person(self.identifier)

    def agents(self) -> QuerySet[Agent]:
        """The agents whose people this user reviews."""
        if self.sees_all:
            return Agent.objects.all()
        return (
            self.user.account.agents.all() if self.role == Role.REVIEWER else Agent.objects.none()
        )

    def people(self) -> QuerySet[Person]:
        if self.sees_all:
            return Person.objects.all()
        served = directory.people_of(self.agents())
        own = Q(lookup=directory.lookup_of(self.identifier))
        return Person.objects.filter(own | served | Q(pool_of__in=self.agents()))

    def visible(self, rows: Rows) -> Rows:
        """Narrow rows that have a ``person``. A reviewer gets only their agents' share of them,
        and so nothing that is about a person as a whole, such as a job or an import."""
        if self.sees_all:
            return rows
        # No join and no list from a subquery: either would keep an OR from using its indexes.
        own = Person.objects.filter(lookup=directory.lookup_of(self.identifier))
        allowed = Q(person=Subquery(own.values("pk")))
        if self.role == Role.REVIEWER:
            allowed |= Q(person__in=[pool for pool in self._pools.values() if pool])
            if path := _path_to_agent(rows.model):
                allowed |= Q(**{f"{path}__in": list(self._pools)})
        return rows.filter(allowed)

    @cached_property
    def whose(self) -> Whose:
        return Whose.of(self.choice, among=self.people(), own=self.person)

    def shown(self, rows: Rows) -> Rows:
        """For lists and figures: what is ``visible``, of the people who are chosen."""
        return cast(Rows, self.whose.narrow(self.visible(rows)))

    def shown_agents(self) -> QuerySet[Agent]:
        """The demo's agent is listed with the demo alone."""
        agents = self.agents().order_by("name")
        if self.whose.is_demo:
            return agents.filter(name=demo.NAME)
        is_invented = self.whose.invented and not demo.shares_agent(self.whose.invented[0])
        return agents.exclude(name=demo.NAME) if is_invented else agents

    @cached_property
    def _pools(self) -> dict[str, str | None]:
        """The id of each of the user's agents, with that of its pool if it has one."""
        return dict(self.agents().values_list("pk", "pool"))

    def get(self, rows: QuerySet[M], pk: str) -> M:
        return _found(self.visible(rows), pk)

    def chosen_person(self, request: HttpRequest) -> Person | None:
        """The one person who is shown, if it is one. A request that names a stranger fails."""
        if (named := named_in(request)) not in ("", MINE, EVERYONE):
            return _found(self.people(), named)
        return self.whose.person

    def subject(self, request: HttpRequest) -> Person | None:
        """Whom a page about one person is about: the chosen person, else the user's own."""
        return self.chosen_person(request) or self.person

    def sees_whole(self, person: Person | None) -> bool:
        """Whether they see all of this person's data, and not only some agents' share of it."""
        if self.sees_all or person is None or person == self.person:
            return True
        return bool(person.pool_of_id) and self.agents().filter(pk=person.pool_of_id).exists()

    def acts_for(self, person: Person | None) -> bool:
        """Whether they may do what touches this person as a whole."""
        return self.can_write and self.sees_whole(person)

    def subject_to_act_for(self, request: HttpRequest) -> Person | None:
        if not self.acts_for(person := self.subject(request)):
            raise ForbiddenError(_("Only that person or an admin can do this."))
        return person

    def check_real(self) -> None:
        """Before anything that ties the shown person to this computer's agents or files."""
        if self.whose.is_demo:
            raise ConflictError(
                _(
                    "The demo is invented, so it is kept away from your agents and their files. "
                    "Choose “My data” first."
                )
            )

    def subject_to_write(self, request: HttpRequest) -> Person:
        return self.subject_to_act_for(request) or directory.ensure_person(self.identifier)


def administers(actor: Actor) -> bool:
    """Whether this is an admin, or the command line, which can do whatever an admin can."""
    if actor.kind != ActorKind.USER:
        return actor.kind == ActorKind.CLI
    user = User.objects.filter(pk=actor.id, is_active=True).first()
    return user is not None and Viewer.of(user).is_admin


def viewer_of(request: HttpRequest) -> Viewer:
    if "viewer" not in request.__dict__:
        user = request.user
        if not isinstance(user, User):
            raise ForbiddenError(_("Sign in first."))
        request.__dict__["viewer"] = Viewer.of(user, choice_of(request))
    viewer: Viewer = request.__dict__["viewer"]
    return viewer


def page(
    *methods: str, admin: bool = False, own_account: bool = False
) -> Callable[
    [Callable[Concatenate[HttpRequest, Viewer, P], HttpResponseBase]],
    Callable[Concatenate[HttpRequest, P], HttpResponseBase],
]:
    """Make ``view(request, viewer, ...)`` a view for these methods, by default GET alone."""
    allowed = methods or SAFE_METHODS

    def decorate(
        view: Callable[Concatenate[HttpRequest, Viewer, P], HttpResponseBase],
    ) -> Callable[Concatenate[HttpRequest, P], HttpResponseBase]:
        @wraps(view)
        def guarded(request: HttpRequest, /, *args: P.args, **kwargs: P.kwargs) -> HttpResponseBase:
            if request.method not in allowed:
                return HttpResponseNotAllowed(allowed)
            viewer = viewer_of(request)
            if admin and not viewer.is_admin:
                raise ForbiddenError(_("Only an admin can do this."))
            if request.method not in SAFE_METHODS and not (viewer.can_write or own_account):
                raise ForbiddenError(_("An auditor can read, but not change anything."))
            if named_in(request):
                remember(request, viewer.whose)
            with audited_viewing(viewer.actor, viewer.identifier):
                return view(request, viewer, *args, **kwargs)

        return guarded

    return decorate


def _path_to_agent(model: type[Model]) -> str:
    fields = {field.name for field in model._meta.fields}
    return next((path for path in _PATHS_TO_AGENT if path.partition("__")[0] in fields), "")


def _found(rows: QuerySet[M], pk: str) -> M:
    if pk.isalnum() and (row := the_one(rows.filter(pk=pk))):
        return row
    raise NotFoundError(_("That is not here. It may have been erased."))
