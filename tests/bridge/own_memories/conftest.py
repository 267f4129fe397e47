import pytest

from bridge.own_memories import watcher, watches
from features.memory_audit.hosts import hyphenated
from foundation.audit.actors import CLI
from learning.review.models import Item


class Home:
    """A home folder in which agents write, with a repository at ``code/my.shop``."""

    def __init__(self, path, person, run_jobs):
        self.path, self.person, self.run_jobs = path, person, run_jobs
        self.shop = path / "code/my.shop"
        (self.shop / ".git").mkdir(parents=True)
        self.claude = f".claude/projects/{hyphenated(str(self.shop))}/memory"

    def watch(self, *hosts):
        for host in hosts:
            watches.watch(person=self.person, host=host, actor=CLI)
        self.run_jobs()

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.look()
        return file

    def look(self):
        watcher.watch_all.enqueue(None)
        self.run_jobs()

    def inbox(self):
        waiting = Item.objects.exclude(attention="").filter(held=False).order_by("created_at")
        return [item.head.text for item in waiting]

    def item(self, words):
        (found,) = (item for item in Item.objects.all() if words in item.head.text)
        return found


@pytest.fixture
def home(tmp_path, monkeypatch, person, run_jobs):
    monkeypatch.setenv("HOME", str(tmp_path))
    return Home(tmp_path, person, run_jobs)
