from conversations import projects, removal
from learning.review import changes, item_erasure, listing
from learning.trust import inference
from skills.library import records, retrospective, skill_proposals, synthesis

projects.merged.listen(synthesis.after_merge)
removal.blanked.listen(retrospective.after_blanking)
removal.blanked.listen(synthesis.after_blanking)
changes.changed.listen(retrospective.after_approval)
item_erasure.erasing.listen(skill_proposals.remember_erasure)
listing.describing.listen(records.describe)
inference.correcting.listen(retrospective.add_corrections)
