from conversations import removal
from foundation.data_rights import erasure
from learning.review import changes, item_erasure
from scenarios import match_index
from scenarios.discovery import erased_examples

erasure.erasing.listen(erased_examples.with_person)
removal.deleting.listen(erased_examples.with_conversation)
removal.blanked.listen(erased_examples.with_quotes)
changes.changed.listen(match_index.after_change)
item_erasure.erasing.listen(match_index.before_erasure)
