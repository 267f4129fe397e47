from conversations import store, tombstones, uploads
from foundation.data_rights import erasure
from foundation.people import directory

erasure.erasing.listen(tombstones.remember)
erasure.erasing.listen(uploads.with_person)
erasure.erased.listen(uploads.clear_at_once)
directory.talking.listen(store.who_talked)
