from foundation.conf import Setting

REDIS_URL = Setting("REDIS_URL", "", "Redis, for Celery workers. Unset: jobs run in the server.")
LEASE_SECONDS = Setting(
    "JOB_LEASE_SECONDS", 30, "Silence after which a running job is taken for dead and rerun.", 3
)
KEEP_DAYS = Setting("JOB_KEEP_DAYS", 7, "Days for which finished jobs are listed.", 1)
