from features.memory_audit import intake
from learning.review import item_erasure

item_erasure.erasing.listen(intake.leave_tombstones)
