from conversations import projects, removal
from skills.lessons import jobs

projects.merged.listen(jobs.after_merge)
removal.deleting.listen(jobs.before_deletion)
removal.blanked.listen(jobs.after_blanking)
