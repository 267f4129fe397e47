from foundation.data_rights import erasure
from signoff.demo import removal

erasure.erasing.listen(removal.plan)
erasure.finished.listen(removal.at_once)
