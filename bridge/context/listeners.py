from bridge.context import always, servable
from learning.review import item_erasure

item_erasure.erasing.listen(always.forget_erased)
item_erasure.erasing.listen(servable.forget_erased)
