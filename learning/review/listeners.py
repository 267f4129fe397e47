from conversations import removal, store
from foundation.data_rights import erasure
from foundation.people import agents, directory
from learning.review import extractors, item_erasure, readings

erasure.asked.listen(item_erasure.after_person)
erasure.erasing.listen(item_erasure.with_person)
agents.switched.listen(extractors.after_switch)
directory.resumed.listen(extractors.after_pause)
removal.blanked.listen(readings.drop_bookmarks)
removal.deleting.listen(item_erasure.with_conversation)
store.stored.listen(extractors.learn_from)
