from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from django.db import IntegrityError, connection

from features.search import vectors
from foundation.audit.actors import CLI
from foundation.data_rights.erasure import forget
from foundation.jobs.models import Job
from foundation.people.models import Person


@pytest.mark.only_on("postgresql")
@pytest.mark.django_db(transaction=True)
def test_a_job_that_is_queued_during_an_erasure_does_not_undo_it(person):
    def enqueue():
        try:
            vectors.resume(person.pk)
        finally:
            connection.close()

    def just_before_the_last_delete(execute, sql, *rest):
        if sql.startswith('DELETE FROM "people_person"'):
            late.append(pool.submit(enqueue))
            wait(late, timeout=1)
        return execute(sql, *rest)

    late = []
    with ThreadPoolExecutor(1) as pool, connection.execute_wrapper(just_before_the_last_delete):
        forget(person=person, actor=CLI)
    assert isinstance(late[0].exception(), IntegrityError)
    assert not Person.objects.exists()
    assert not Job.objects.filter(person=person.pk).exists()
