from bridge.connect import connections, hook_access, repositories, routes, watcher
from bridge.targets import jobs, suggestions
from conversations import projects, removal
from features.dream import hooks as dream_hooks
from foundation.data_rights import erasure
from foundation.people import directory
from learning.followup import routes as followup_routes
from learning.review import changes, item_erasure

erasure.erasing.listen(connections.plan_erasure)
directory.resumed.listen(watcher.catch_up)
removal.blanked.listen(watcher.forget_last_words)
removal.deleting.listen(watcher.forget_last_words)
projects.located.listen(repositories.note_checkout)
followup_routes.routing.listen(routes.add_routes)
changes.changed.listen(hook_access.follow)
changes.changed.listen(repositories.follow)
item_erasure.erasing.listen(hook_access.follow_erasure)
dream_hooks.syncing.listen(watcher.read_before_the_dream)
jobs.delivered.listen(hook_access.note_change)
suggestions.telling.listen(repositories.tell)
