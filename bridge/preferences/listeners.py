from bridge.preferences import stores, write_through
from features.search import notes
from learning.review import changes

changes.changed.listen(write_through.after_change)
notes.searchable.listen(stores.searchable)
