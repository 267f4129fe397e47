from bridge.targets import cleanup, jobs, preview, status
from conversations import projects
from features.dream import hooks as dream_hooks
from foundation.data_rights import erasure
from learning.review import changes, item_erasure, listing

erasure.erasing.listen(cleanup.plan)
erasure.erased.listen(cleanup.try_at_once)
projects.merged.listen(jobs.follow_merge)
changes.changed.listen(jobs.follow)
item_erasure.erasing.listen(jobs.follow_erasure)
listing.describing.listen(status.describe)
dream_hooks.routing.listen(preview.route)
