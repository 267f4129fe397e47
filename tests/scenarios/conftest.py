import pytest

from foundation.audit.actors import CLI
from foundation.people.agents import set_switches
from foundation.text import embeddings
from tests.helpers import need


@pytest.fixture
def model():
    try:
        embeddings.embed(["ready"])
    except embeddings.EmbeddingUnavailableError as error:
        need(False, str(error))


@pytest.fixture
def no_model(monkeypatch):
    def unavailable(texts, **options):
        raise embeddings.EmbeddingUnavailableError("No model.")

    monkeypatch.setattr(embeddings, "embed", unavailable)


@pytest.fixture
def agent(agent):
    """Only the loops under test, so that no other extractor takes the fake model's replies."""
    others = dict.fromkeys(("learns_profile", "learns_skills", "learns_lessons"), False)
    set_switches(agent=agent, switches=others, actor=CLI)
    return agent
