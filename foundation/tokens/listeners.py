from foundation.data_rights import erasure
from foundation.tokens import actions

erasure.erasing.listen(actions.with_person)
