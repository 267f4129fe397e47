from bridge.connect import briefing, hook_access, watcher
from bridge.guards import delivery, lifecycle, proposals, stops
from conversations import projects, removal
from learning.review import changes, item_erasure
from learning.study import reader

projects.located.listen(delivery.follow_place)
projects.merged.listen(delivery.follow_merge)
removal.deleting.listen(stops.with_conversation)
removal.blanked.listen(stops.without_words)
changes.changed.listen(lifecycle.follow)
changes.changed.listen(delivery.follow)
changes.changed.listen(proposals.follow)
item_erasure.foreseeing.listen(lifecycle.foresee)
item_erasure.erasing.listen(lifecycle.erase_with_rule)
reader.noted.listen(proposals.from_note)
briefing.starting.listen(delivery.place_ahead)
hook_access.granted.listen(delivery.follow_grant)
hook_access.leaving.listen(stops.collect_from)
watcher.looking.listen(stops.look)
