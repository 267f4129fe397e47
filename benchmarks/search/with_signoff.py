"""Signoff on SQLite, sealed as always, through the functions behind ``import`` and ``search``."""

from pathlib import Path

from benchmarks.search.protocol import serve
from signoff.startup import load_django, prepare

load_django()

from conversations.importer import Importer, files_under  # noqa: E402
from features.search.engine import search  # noqa: E402
from features.search.vectors import embed_waiting  # noqa: E402
from foundation.audit.actors import CLI  # noqa: E402
from foundation.people.directory import ensure_person  # noqa: E402


class Store:
    def __init__(self, name: str) -> None:
        self.person = ensure_person(name)

    def add(self, folder: Path) -> None:
        importer = Importer(actor=CLI, person=self.person.identifier)
        importer.read_files(files_under([folder]))
        importer.finish()
        # The first search merges the segments, which is part of becoming searchable.
        self.search("Hello", 1)

    def settle(self) -> None:
        embed_waiting(self.person.pk)
        self.search("Hello", 1)

    def search(self, query: str, hits: int) -> list[str]:
        found = search(person=self.person, query=query, limit=hits)
        return [result["conversation"] for result in found.json()]


if __name__ == "__main__":
    prepare()
    serve(Store)
