from foundation.jobs import runner
from foundation.people import directory
from learning.llm import configuration, waiting_jobs

runner.retried.listen(configuration.wake_for)
directory.resumed.listen(waiting_jobs.after_pause)
