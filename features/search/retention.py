"""Deleting conversations once they are older than the retention period."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from conversations.removal import delete_conversation
from features.search import conf
from foundation.audit.actors import SYSTEM
from foundation.encryption.keys import ErasedError
from foundation.jobs.models import Job, Queue
from foundation.jobs.queue import job
from foundation.jobs.schedules import every
from foundation.people.directory import lock


@every(timedelta(hours=6))
@job("search.retention", gettext_lazy("Delete old conversations"), queue=Queue.EXTRACT)
def expire(run: Job) -> str | None:
    if not (days := conf.RETENTION_DAYS()):
        return _("No retention period is set.")
    old = Conversation.objects.filter(last_at__lt=timezone.now() - timedelta(days))
    deleted = 0
    for person_id, pk in list(old.values_list("person_id", "pk")):
        try:
            with transaction.atomic():
                lock(person_id)
                # It may have gained a turn since it was listed.
                for conversation in old.filter(pk=pk):
                    delete_conversation(conversation=conversation, actor=SYSTEM)
                    deleted += 1
        except ErasedError:
            continue
    return _("Deleted %d conversations.") % deleted
