from conversations import projects, removal
from learning.followup import jobs, panels
from learning.review import changes, extractors, listing
from learning.study import instructions, reader

projects.merged.listen(jobs.after_merge)
removal.deleting.listen(jobs.with_conversation)
removal.blanked.listen(jobs.with_quotes)
extractors.extracted.listen(jobs.soon)
changes.changed.listen(jobs.after_change)
listing.describing.listen(panels.said_again)
instructions.changed.listen(jobs.after_instructions)
reader.studied.listen(jobs.after_study)
