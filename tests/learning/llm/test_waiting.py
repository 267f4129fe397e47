from foundation.audit.actors import CLI
from foundation.jobs.models import Job, JobState
from foundation.people import directory
from learning.llm import waiting_jobs


def test_a_paused_persons_work_waits_and_goes_on_when_they_resume(
    llm, person, asking_job, run_jobs
):
    llm.say({"items": []})
    job = asking_job()
    directory.set_paused(person=person, paused=True, actor=CLI)
    run_jobs()
    assert (llm.requests, waiting_jobs.stuck().count()) == ([], 0)
    assert "paused" in Job.objects.get(pk=job.pk).note
    directory.set_paused(person=person, paused=False, actor=CLI)
    run_jobs()
    assert (len(llm.requests), Job.objects.get(pk=job.pk).state) == (1, JobState.DONE)
