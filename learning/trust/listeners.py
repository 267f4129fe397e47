from conversations import store
from learning.review import changes, listing, undo
from learning.trust import outcomes, transitions, uses

store.stored.listen(uses.after_turns)
changes.changed.listen(transitions.after_change)
listing.describing.listen(transitions.describe)
undo.reverted.listen(outcomes.take_back)
