from foundation.accounts import forgotten
from foundation.data_rights import erasure

erasure.erasing.listen(forgotten.with_person)
