from conversations import importer, projects, removal, store
from foundation.data_rights import erasure
from foundation.people import directory
from learning.review import item_erasure
from learning.study import backlog, cleanup, jobs

erasure.erasing.listen(cleanup.with_person)
directory.resumed.listen(jobs.after_pause)
importer.imported.listen(backlog.hold_while_importing)
importer.finished.listen(backlog.release_if_small)
projects.merged.listen(cleanup.after_merge)
removal.deleting.listen(cleanup.with_conversation)
removal.blanked.listen(cleanup.with_quotes)
store.stored.listen(jobs.after_storing)
item_erasure.erasing.listen(cleanup.with_item)
