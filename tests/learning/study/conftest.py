import pytest

from foundation.audit.actors import CLI
from learning.study import exchange, sizes
from learning.study.models import OpenPacket
from tests.learning.study.notes import data_of


@pytest.fixture
def fetch(person):
    def fetch(person=person):
        return exchange.fetch(person=person, project_id=None, size=sizes.for_agent(), actor=CLI)

    return fetch


@pytest.fixture
def study(fetch, person):
    """``study(note, ...)`` answers the next packet. A function is given the packet's data first."""

    def study(*notes, person=person):
        packet = fetch(person)
        given = [note(data_of(packet)) if callable(note) else note for note in notes]
        return exchange.answer(
            packet=OpenPacket.objects.get(pk=packet["packet"]),
            given={"notes": given},
            size=sizes.for_agent(),
            actor=CLI,
        )

    return study
