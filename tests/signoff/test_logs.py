import json
import logging
import threading

import pytest

from signoff import logs

SECRET = "Marguerite of Zanzibar"


@pytest.fixture
def lines(caplog):
    caplog.handler.setFormatter(logs.Formatter(as_json=True))
    yield lambda: [json.loads(line) for line in caplog.text.splitlines()]
    for record in caplog.get_records("call"):
        for as_json in (True, False):
            assert "Marguerite" not in logs.Formatter(as_json=as_json).format(record)


def fail(*_, **__):
    try:
        raise KeyError(SECRET)
    except KeyError as error:
        raise ValueError(SECRET) from error


def test_a_failed_request_is_logged_by_its_route_and_its_exceptions_type(web, lines, monkeypatch):
    monkeypatch.setattr("features.dashboard.people.get_object_or_404", fail)
    web.raise_request_exception = False
    assert web.get("/my-data/receipts/Marguerite/?q=Marguerite").status_code == 500
    [line] = lines()
    assert (line["status"], line["error"]) == (500, "ValueError")
    assert line["route"].endswith("<slug:pk>/")
    assert "caused by KeyError" in line["frames"]


def test_a_refused_host_is_not_repeated(client, lines):
    assert client.get("/healthz", headers={"Host": "Marguerite.example"}).status_code == 400
    assert "SIGNOFF_ALLOWED_HOSTS" in lines()[0]["message"]


def test_a_librarys_message_keeps_only_its_template_and_numbers(lines):
    library = logging.getLogger("a.library")
    library.error("Try %d for %s raised %r", 3, SECRET, OSError(SECRET))
    library.error("Task %(name)s failed", {"name": SECRET})
    library.error(f"Already formatted: {SECRET}")
    library.error(ValueError(SECRET))
    first, second, *others = [line["message"] for line in lines()]
    assert (first, second) == ("Try 3 for … raised 'OSError'", "Task … failed")
    assert all(other.startswith("Withheld. See test_logs.py") for other in others)


def test_a_thread_that_dies_takes_its_message_with_it(lines, monkeypatch):
    monkeypatch.setattr(threading, "excepthook", None)
    logs.catch_threads()
    thread = threading.Thread(target=fail)
    thread.start()
    thread.join()
    assert lines()[0]["error"] == "ValueError"
