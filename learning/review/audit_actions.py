"""The audit log's actions for items."""

from django.utils.translation import gettext_lazy as _

from foundation.audit.log import Action

PROPOSED = Action("item.proposed", _("Proposed"))
APPROVED = Action("item.approved", _("Approved"))
TRIED = Action("item.tried", _("Started a trial"))
REJECTED = Action("item.rejected", _("Rejected"))
RETIRED = Action("item.retired", _("Retired"))
RESTORED = Action("item.restored", _("Restored"))
REVISED = Action("item.revised", _("Edited"))
SUPERSEDED = Action("item.superseded", _("Superseded"))
MERGED = Action("item.merged", _("Merged"))
SHARED = Action("item.shared", _("Shared with everyone"))
SNOOZED = Action("item.snoozed", _("Snoozed"))
WOKEN = Action("item.woken", _("Woke"))
PINNED = Action("item.pinned", _("Pinned"))
UNPINNED = Action("item.unpinned", _("Unpinned"))
RAISED = Action("item.raised", _("Sent to the inbox"))
MOVED = Action("item.moved", _("Changed state"))
UNDONE = Action("item.undone", _("Undid a decision"))
ERASED = Action("item.erased", _("Erased"))
