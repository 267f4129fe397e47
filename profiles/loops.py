from django.utils.translation import gettext_lazy as _

from foundation.people.models import Loop

PROFILE = Loop("profile", _("Facts and preferences"), order=10)
