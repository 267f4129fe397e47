"""Who is invented: the demo's person, and the pool of the demo's agent."""

from learning.conversations.models import Conversation
from learning.people.directory import find_person
from learning.people.models import Person

# Of the person and of the agent.
NAME = "demo"


def invented() -> list[Person]:
    """The demo's person first. Empty while the demo is not loaded."""
    if (person := find_person(NAME)) is None:
        return []
    pool = Person.objects.filter(pool_of__name=NAME).first()
    return [person, pool] if pool and not shares_agent(person) else [person]


def shares_agent(person: Person) -> bool:
    """Whether real people have an agent of the demo's name, whose pool is then theirs."""
    return Conversation.objects.filter(agent__name=NAME).exclude(person=person).exists()
