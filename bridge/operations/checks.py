from django.utils.translation import gettext_lazy as _

from bridge.context.composer import Request, compose
from features.operations.checks import read_path
from foundation.people.models import Person


@read_path("context", _("An agent that asks for their context is given nothing."))
def _in_context(person: Person) -> bool:
    return bool(compose(Request(person=person), None, new_task=True).block.entries)
