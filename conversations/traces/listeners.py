from conversations import removal
from conversations.traces import receiver
from foundation.data_rights import erasure

erasure.erasing.listen(receiver.drop_unnamed)
removal.deleting.listen(receiver.drop_copies)
removal.blanked.listen(receiver.drop_stored)
