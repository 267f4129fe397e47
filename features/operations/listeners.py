from conversations import removal
from features.operations import checks, ledger_entries
from foundation.data_rights import erasure
from learning.review import item_erasure

erasure.erasing.listen(checks.plan)
erasure.finished.listen(checks.check_at_once)
erasure.erasing.listen(ledger_entries.enter_person)
erasure.erased.listen(ledger_entries.write_at_once)
removal.deleting.listen(ledger_entries.enter_conversation)
item_erasure.erasing.listen(ledger_entries.enter_item)
