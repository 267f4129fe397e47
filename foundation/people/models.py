from typing import TYPE_CHECKING, Any, ClassVar, cast

from django.db import models
from django.utils import timezone

from foundation.encryption import keys
from foundation.encryption.fields import Ciphertext, SealedField, SealedJSON, SealedText
from foundation.encryption.sealing import Key
from foundation.ids import ID_LENGTH, new_id
from foundation.privacy import Privacy

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

ME = "me"


class Sealed(models.Model):
    """A row that may have sealed fields: under its person's key, or else the installation's."""

    privacy: ClassVar[Privacy]

    id = models.CharField(primary_key=True, max_length=ID_LENGTH, default=new_id, editable=False)

    class Meta:
        abstract = True

    def owner_id(self) -> str | None:
        return getattr(self, "person_id", None)

    def sealing_key(self) -> Key:
        return keys.key_of(self.owner_id())

    def sealed(self, field: str, value: Any) -> Ciphertext:
        """The value as ``QuerySet.update`` may write it to this row."""
        return cast("SealedField[Any]", self._meta.get_field(field)).seal(self, value)

    def sealed_for_bulk_update(self, field: str) -> Any:
        """The field's value, to give to a new instance with this row's id."""
        return models.Value(self.sealed(field, getattr(self, field)), models.BinaryField())


class Keyring(models.Model):
    """The single row that holds the installation's key."""

    privacy = Privacy.IMPERSONAL

    wrapped_key = models.BinaryField()


class Loop(str):
    """A switch that every agent has, for one thing that may be learned from its conversations.

    An app declares one by making it. ``order`` is its place among the switches.
    """

    label: "StrOrPromise"
    order: int

    def __new__(cls, name: str, label: "StrOrPromise", order: int = 100) -> "Loop":
        loop = _LOOPS[name] = super().__new__(cls, name)
        loop.label, loop.order = label, order
        # As ``Loop.NAME`` and ``agent.learns_name``.
        setattr(cls, name.upper(), loop)
        setattr(Agent, loop.switch, property(lambda agent: agent.learns(name), loop._turn))
        return loop

    @property
    def switch(self) -> str:
        return f"learns_{self}"

    def _turn(self, agent: "Agent", on: bool) -> None:
        others = {name: True for name in agent.loops if name != self}
        agent.loops = others | {str(self): True} if on else others


_LOOPS: dict[str, Loop] = {}


def all_loops() -> list[Loop]:
    return sorted(_LOOPS.values(), key=lambda loop: loop.order)


def learns_any(*loops: str, through: str = "agent") -> models.Q:
    """Matches the rows whose agent has one of these loops on."""
    return models.Q((f"{through}__loops__has_any_keys", list(map(str, loops))))


class Agent(Sealed):
    """A source of conversations and a consumer of items."""

    privacy = Privacy.IMPERSONAL

    name = models.CharField(max_length=64, unique=True)
    # The loops that are on, as keys: SQLite can't look into a list.
    loops = models.JSONField(default=dict)
    learns_from_headless = models.BooleanField(default=False)
    strict_playbooks = models.BooleanField(default=True)
    pooling = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name

    def learns(self, loop: str) -> bool:
        return loop in self.loops

    @property
    def is_learning(self) -> bool:
        return any(map(self.learns, _LOOPS))


class Person(Sealed):
    """Who knowledge is about. With ``pool_of``, the owner of what an agent learns across people."""

    privacy = Privacy.PERSONAL

    lookup = models.CharField(max_length=32, unique=True)
    identifier = SealedText()
    wrapped_key = models.BinaryField()
    pool_of = models.OneToOneField(Agent, models.PROTECT, null=True, related_name="pool")
    paused = models.BooleanField(default=False)
    # Raised with every change to the person's items, so that caches can tell when they are old.
    version = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "people"

    def owner_id(self) -> str:
        return self.pk

    def sealing_key(self) -> Key:
        return keys.key_of(self.pk, bytes(self.wrapped_key))


class Owned(Sealed):
    """A row about one person: sealed under their key, exported for them and erased with them."""

    privacy = Privacy.PERSONAL

    person = models.ForeignKey(Person, models.CASCADE, related_name="+")

    class Meta:
        abstract = True


class Project(Owned):
    name = SealedText()
    # Its remote or its repository's folder, and the part of that which its namesakes lack.
    place = SealedText(default="")
    mark = SealedText(default="")

    @property
    def label(self) -> str:
        """What a person is shown. Commands, files and agents know it by ``name``."""
        return f"{self.name} ({self.mark})" if self.mark else self.name


class ProjectKey(Owned):
    """One of the remotes, folders and names by which a project is known."""

    privacy = Privacy.DERIVED

    project = models.ForeignKey(Project, models.CASCADE, related_name="keys")
    digest = models.CharField(max_length=32)
    strength = models.PositiveSmallIntegerField()
    # An alias is a weaker key of the same place, which another project may have too.
    is_alias = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["person", "digest"])]


class Tombstone(models.Model):
    """All that is left of a forgotten person: a keyed hash, and a cut-off time."""

    privacy = Privacy.IMPERSONAL

    lookup = models.CharField(max_length=32, primary_key=True)
    cutoff = models.DateTimeField()
    started_again = models.BooleanField(default=False)


class Receipt(Sealed):
    """The record of one erasure. It names no person, only the opaque id that they had."""

    privacy = Privacy.IMPERSONAL

    person_ref = models.CharField(max_length=ID_LENGTH, db_index=True)
    at = models.DateTimeField(default=timezone.now, db_index=True)
    counts = models.JSONField(default=dict)
    out_of_reach = SealedJSON(default=list)
    # What is still being retried, as {id: description}. Whoever adds an entry removes it.
    outstanding = SealedJSON(default=dict)
    # What stays on purpose, and how to remove it.
    kept = SealedJSON(default=list)
    checks = models.JSONField(default=dict)
