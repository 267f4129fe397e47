"""Model fields whose values are sealed under the key of the row's person.

A value is opened when it is first read and sealed by ``save`` and ``bulk_create``. A query can't
write or match one: ``update(field="text")`` raises instead of storing plain text.
"""

import json
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar, cast

import orjson
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.query_utils import DeferredAttribute

from foundation.encryption.keys import key_of
from foundation.encryption.sealing import Key

T = TypeVar("T")


# Where it is set, it collects the ids of the people whose sealed values are opened.
opened_for: ContextVar[set[str] | None] = ContextVar("opened_for", default=None)


class Row(Protocol):
    pk: Any

    def owner_id(self) -> str | None: ...

    def sealing_key(self) -> Key: ...


class Ciphertext(bytes):
    """A column's value as the database holds it."""


class _Opener(DeferredAttribute):
    field: "SealedField[Any]"

    def __get__(self, instance: Any, cls: Any = None) -> Any:
        value = super().__get__(instance, cls)
        if isinstance(value, Ciphertext):
            value = instance.__dict__[self.field.attname] = self.field.open(instance, value)
        return value

    def __set__(self, instance: Any, value: Any) -> None:
        instance.__dict__[self.field.attname] = value


class SealedField(models.Field[T, T]):
    descriptor_class = _Opener

    def encode(self, value: T) -> bytes:
        raise NotImplementedError

    def decode(self, plain: bytes) -> T:
        raise NotImplementedError

    def seal(self, row: Row, value: T) -> Ciphertext:
        return Ciphertext(row.sealing_key().seal(self.encode(value), *self._place(row)))

    def open(self, row: Row, sealed: bytes) -> T:
        if not sealed:  # The row is older than the column.
            return cast(T, self.get_default())
        if (people := opened_for.get()) is not None and (owner := getattr(row, "person_id", None)):
            people.add(owner)
        return self.decode(row.sealing_key().open(sealed, *self._place(row)))

    def open_of(self, person_id: str, pk: str, sealed: bytes) -> T:
        """For a person's row that was fetched as plain values."""
        if (people := opened_for.get()) is not None:
            people.add(person_id)
        place = person_id, self.model._meta.label_lower, pk, self.name
        return self.decode(key_of(person_id).open(sealed, *place))

    def _place(self, row: Row) -> tuple[str, ...]:
        return (row.owner_id() or "", self.model._meta.label_lower, row.pk, self.name)

    def get_internal_type(self) -> str:
        return "BinaryField"

    def from_db_value(self, value: Any, expression: Any, connection: Any) -> Ciphertext | None:
        return None if value is None else Ciphertext(value)

    def pre_save(self, model_instance: Any, add: bool) -> Ciphertext:
        value = model_instance.__dict__[self.attname]
        return value if isinstance(value, Ciphertext) else self.seal(model_instance, value)

    def get_db_prep_value(
        self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> bytes:
        if isinstance(value, Ciphertext):
            return bytes(value)
        if not value:  # The default that a migration gives to existing rows.
            return b""
        raise TypeError(f"{self} is sealed: set it on an instance and call save().")


class SealedText(SealedField[str]):
    def encode(self, value: str) -> bytes:
        return value.encode(errors="replace")

    def decode(self, plain: bytes) -> str:
        return plain.decode()


class SealedBytes(SealedField[bytes]):
    def encode(self, value: bytes) -> bytes:
        return value

    def decode(self, plain: bytes) -> bytes:
        return plain


class SealedJSON(SealedField[Any]):
    def encode(self, value: Any) -> bytes:
        try:
            return orjson.dumps(value)
        except TypeError:  # Half of a surrogate pair, or an integer of over 64 bits.
            return json.dumps(value, ensure_ascii=False, default=str).encode(errors="replace")

    def decode(self, plain: bytes) -> Any:
        return orjson.loads(plain)
