"""Inviting users, and changing what they may do."""

from collections.abc import Sequence
from datetime import timedelta

from axes.utils import reset
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from foundation.accounts import conf, links
from foundation.accounts.models import Account, Role, SignInLink
from foundation.address import base_url
from foundation.audit.actors import Actor
from foundation.audit.log import Action
from foundation.data_rights.scrubber import scrub_soon
from foundation.errors import ConflictError, InvalidError, NotFoundError
from foundation.people import directory
from foundation.people.models import Agent

LONGEST_NAME = 150

INVITED = Action("user.invited", gettext_lazy("Invited a user"))
CHANGED = Action("user.changed", gettext_lazy("Changed a user's role"))
DELETED = Action("user.deleted", gettext_lazy("Deleted a user"))
SIGNED_IN = Action("user.signed_in", gettext_lazy("Signed in"))


def find_user(name: str) -> User | None:
    """Letter case does not tell users apart."""
    alike = User.objects.filter(username__iexact=name) if name.isprintable() else []
    return min(alike, key=lambda user: user.username != name, default=None)


def get_user(name: str) -> User:
    if user := find_user(name):
        return user
    raise NotFoundError(_("There is no user named “%s”.") % name)


def handover_warning(name: str) -> str:
    """What to tell whoever is about to make a login with this name, if anything."""
    if find_user(name) or directory.find_person(name) is None:
        return ""
    return (
        _(
            "Signoff holds data about a person named “%s”. This login can read, approve, export "
            "and erase all of it. If that is somebody else, use another name."
        )
        % name
    )


@transaction.atomic
def create_user(*, name: str, role: str, agents: Sequence[Agent] = ()) -> User:
    """The name is also the identifier of the person whose data is theirs."""
    if not name or len(name) > LONGEST_NAME or not name.isprintable():
        raise InvalidError(_("A user's name takes 1 to %d printable characters.") % LONGEST_NAME)
    links.owner()
    if find_user(name):
        raise ConflictError(_("There is a user named “%s” already.") % name)
    user = User(username=name)
    user.set_unusable_password()
    user.save()
    Account.objects.create(user=user, role=_checked(role)).agents.set(agents)
    return user


@transaction.atomic
def invitation(*, user: User, actor: Actor) -> str:
    """A link that signs them in once, to choose a password.

    Their earlier links and password stop working at once, and their browsers are signed out.
    """
    # Each unusable password differs, and a session is tied to the one that it began with.
    user.set_unusable_password()
    user.save(update_fields=["password"])
    SignInLink.objects.filter(user=user).delete()
    INVITED.record(actor, user=user.pk)
    return base_url() + links.new_link(user, timedelta(days=conf.INVITATION_DAYS())) + "?invited"


@transaction.atomic
def change_user(
    *, user: User, role: str, agents: Sequence[Agent], active: bool, actor: Actor
) -> None:
    if role != Role.ADMIN or not active:
        _check_not_last_admin(user)
    account, _created = Account.objects.update_or_create(
        user=user, defaults={"role": _checked(role)}
    )
    account.agents.set(agents)
    user.is_active = active
    user.save(update_fields=["is_active"])
    CHANGED.record(actor, user=user.pk, role=role, agents=len(agents), active=active)


@transaction.atomic
def delete_user(*, user: User, actor: Actor) -> None:
    """The login, with its name and tokens. What is stored about the person is erased apart."""
    _check_not_last_admin(user)
    DELETED.record(actor, user=user.pk)
    reset(username=user.username)
    user.delete()
    scrub_soon()


def _check_not_last_admin(user: User) -> None:
    admins = Account.objects.select_for_update().filter(role=Role.ADMIN, user__is_active=True)
    if [account.user_id for account in admins] == [user.pk]:
        raise ConflictError(_("This is the only admin. Make another one first."))


def _checked(role: str) -> str:
    if role not in Role.values:
        raise InvalidError(_("The role must be one of: %s.") % ", ".join(Role.values))
    return role
