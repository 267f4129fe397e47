from django.utils.translation import gettext_lazy as _

from foundation.people.models import Loop

SCENARIOS = Loop("scenarios", _("Scenarios"), order=40)
REFLECTION = Loop("reflection", _("Reflection"), order=50)
