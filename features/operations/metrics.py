"""Prometheus metrics. A label is a route's pattern or a fixed word, never a person's text."""

import logging
import os
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from asgiref.sync import iscoroutinefunction
from django.db import DatabaseError
from django.db.models import Count, Min
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone
from django.utils.decorators import sync_and_async_middleware
from prometheus_client import CollectorRegistry, Histogram, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from features.operations.health import unfinished_receipts
from foundation.jobs import presence, runner
from foundation.jobs.models import Job, JobState, Queue
from foundation.people.models import Person
from learning.llm.budget import charged_today
from learning.review.models import Item

logger = logging.getLogger("signoff.requests")

# Where it is set, processes count into files in that folder, and any of them reports the sum.
SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"
_METHODS = frozenset(("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"))

_requests = Histogram(
    "signoff_request_seconds",
    "Time taken to answer a request.",
    ["route", "method", "status"],
    buckets=(0.005, 0.025, 0.1, 0.25, 1, 5),
    registry=None,
)


@sync_and_async_middleware
def timed(get_response: Callable[[HttpRequest], Any]) -> Callable[[HttpRequest], Any]:
    """Natively async, so it adds no hop between threads to a request."""

    def in_thread(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        return _noted(request, get_response(request), started)

    async def on_loop(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        answering: Awaitable[HttpResponseBase] = get_response(request)
        return _noted(request, await answering, started)

    return on_loop if iscoroutinefunction(get_response) else in_thread


def _noted(request: HttpRequest, response: HttpResponseBase, started: float) -> HttpResponseBase:
    seconds = time.perf_counter() - started
    route = f"/{request.resolver_match.route}" if request.resolver_match else "none"
    method = request.method if request.method in _METHODS else "other"
    _requests.labels(route, method, response.status_code).observe(seconds)
    fields = {"status_code": response.status_code, "route": route, "seconds": round(seconds, 4)}
    logger.info("%s %s", method, route, extra=fields)
    return response


def exposition() -> bytes:
    registry = CollectorRegistry(auto_describe=False)
    if os.environ.get(SHARED_FOLDER):
        multiprocess.MultiProcessCollector(registry)  # type: ignore[no-untyped-call]
    else:
        registry.register(_requests)
    registry.register(_Database())
    return generate_latest(registry)


class _Database(Collector):
    """Read afresh at each scrape, so every web process gives the same figures."""

    def collect(self) -> Iterator[Metric]:
        try:
            figures = list(_figures())
        except DatabaseError:
            figures = []
        yield GaugeMetricFamily("signoff_database_up", "1 if it answers.", int(bool(figures)))
        yield from figures


def _figures() -> Iterator[Metric]:
    jobs = dict.fromkeys([(queue, state) for queue in Queue.values for state in JobState.values], 0)
    counted = Job.objects.values_list("queue", "state").annotate(Count("pk"))
    jobs |= {(queue, state): count for queue, state, count in counted}
    yield _gauge("jobs", "Jobs on record.", ["queue", "state"], jobs)

    now, attended = timezone.now(), presence.attended_queues()
    oldest = dict(runner.due().order_by().values_list("queue").annotate(Min("run_after")))
    waits = {(queue,): (now - oldest.get(queue, now)).total_seconds() for queue in Queue.values}
    yield _gauge("queue_wait_seconds", "How long the oldest due job has waited.", ["queue"], waits)
    running = {(queue,): int(queue in attended) for queue in Queue.values}
    yield _gauge("queue_attended", "1 if a server or worker runs the queue.", ["queue"], running)

    items = Item.objects.values_list("kind", "state").annotate(Count("pk"))
    yield _gauge("items", "Items.", ["kind", "state"], {row[:2]: row[2] for row in items})
    for name, text, value in [
        ("inbox", "Items that wait for a reviewer.", Item.objects.exclude(attention="").count()),
        ("people", "People.", Person.objects.filter(pool_of=None).count()),
        ("erasures_outstanding", "Receipts with work left.", unfinished_receipts().count()),
        ("llm_tokens_today", "Tokens charged to today's budget.", charged_today()),
    ]:
        yield GaugeMetricFamily(f"signoff_{name}", text, value)


def _gauge(name: str, text: str, labels: list[str], values: dict[Any, Any]) -> Metric:
    gauge = GaugeMetricFamily(f"signoff_{name}", text, labels=labels)
    for key, value in values.items():
        gauge.add_metric(key, value)
    return gauge
