from conversations import removal
from features.dream import withdrawal
from learning.review import changes, item_erasure

removal.deleting.listen(withdrawal.after_deletion)
removal.blanked.listen(withdrawal.after_blanking)
changes.changed.listen(withdrawal.after_withdrawal)
item_erasure.erasing.listen(withdrawal.after_erasure)
item_erasure.foreseeing.listen(withdrawal.foresee)
