from bridge.own_memories import grounds, removals, watcher, watches
from conversations import store
from foundation.data_rights import erasure
from foundation.people import directory
from learning.review import undo

erasure.erasing.listen(watches.name_what_stays)
directory.resumed.listen(watcher.catch_up)
store.stored.listen(grounds.after_more_was_said)
undo.reverted.listen(removals.follow_undo)
