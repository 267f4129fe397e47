from django.utils.translation import gettext_lazy as _

from foundation.people.models import Loop

SKILLS = Loop("skills", _("Skills"), order=20)
LESSONS = Loop("lessons", _("Lessons"), order=30)
