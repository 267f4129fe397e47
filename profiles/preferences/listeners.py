from learning.review import changes
from profiles.preferences import standing_decisions

changes.changed.listen(standing_decisions.after_change)
