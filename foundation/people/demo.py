"""Who is invented: the demo's person, and the pool of the demo's agent."""

from foundation.people.directory import find_person, people_of
from foundation.people.models import Agent, Person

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
    theirs = Person.objects.filter(people_of(Agent.objects.filter(name=NAME)))
    return theirs.exclude(pk=person.pk).exists()
