"""Builds deploy/Dockerfile and starts deploy/compose.yaml, where there is no container runtime.

Usage, as root: PYTHON image.py COMPOSE. PYTHON stands in for the base image, and any user must be
able to run it. COMPOSE is Docker's own program, which validates the file and fills it in.

Every command and setting is read from those two files. What differs from a container is this: each
stage's paths are under a scratch folder, the services listen on free ports of the loopback address,
and PostgreSQL and Redis are the ones on the PATH. This machine does not know the image's user, so
Celery warns that it may be root.
"""

import json
import os
import re
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path, PurePath
from urllib.request import Request, urlopen

ROOT = Path(__file__).parent.parent
# How this machine reaches its registries, which an image's builder would be told too.
INHERITED = re.compile(r"PIP_|SSL_|REQUESTS_CA|HF_(?!HOME)|(?i:.*_proxy$)")
# Users are added to the stage's own /etc/passwd, where `install` has to look them up.
USERS = """
useradd() { command useradd --prefix "$STAGE" "$@"; }
install() {
    local words=() last=
    for word; do
        case $last in
        -o) word=$(grep "^$word:" "$STAGE/etc/passwd" | cut -d : -f 3) ;;
        -g) word=$(grep "^$word:" "$STAGE/etc/group" | cut -d : -f 3) ;;
        esac
        words+=("$word") last=$word
    done
    command install "${words[@]}"
}
"""


class Image:
    """The stages are built one after another in one place, since a venv can't be moved."""

    def __init__(self, work):
        self.work, self.root = work, work / "image"
        self.name, self.said = "", {}
        text = re.sub(r"\\\n", " ", (ROOT / "deploy/Dockerfile").read_text())
        for line in text.splitlines():
            if line and not line.startswith("#"):
                print(line, flush=True)
                word, rest = line.split(maxsplit=1)
                self._follow(word, rest)

    def _follow(self, word, rest):
        match word:
            case "FROM":
                self._begin(*rest.split()[::2])
            case "RUN":
                own = {"STAGE": str(self.root), "PIP_QUIET": "1"}
                self.run(["bash", "-ec", USERS + self.inside(rest)], own)
            case "COPY":
                self._copy(*rest.split())
            case "WORKDIR":
                self.folder = Path(self.inside(rest))
                self.folder.mkdir(parents=True, exist_ok=True)
            case "ENV":
                for pair in shlex.split(self.inside(rest).replace("$PATH", self.env["PATH"])):
                    self.env.update([pair.split("=", 1)])
            case "USER":
                users = (row.split(":") for row in (self.root / "etc/passwd").open())
                user = next(row for row in users if rest in (row[0], row[2]))
                self.user = {"user": int(user[2]), "group": int(user[3]), "extra_groups": []}
                self.env["HOME"] = self.inside(user[5])
            case "ENTRYPOINT" | "CMD" | "HEALTHCHECK" | "VOLUME":
                self.said[word] = json.loads(rest[rest.index("[") :])
            case "EXPOSE":
                self.said[word] = rest
            case _:
                sys.exit(f"This check can't follow {word} yet.")

    def _begin(self, base, name="last"):
        assert base.startswith(f"python:3.{sys.version_info.minor}-"), (base, sys.version)
        if self.name:
            self.root.rename(self.work / self.name)
        self.name, self.folder, self.user = name, self.root, {}
        for folder in ("bin", "etc", "home", "root"):
            (self.root / folder).mkdir(parents=True)
        for file in ("passwd", "group"):
            (self.root / "etc" / file).touch()
        shutil.copy("/etc/login.defs", self.root / "etc")
        (self.root / "bin/python").symlink_to(sys.executable)
        self.env = {name: value for name, value in os.environ.items() if INHERITED.match(name)}
        self.env |= {"PATH": f"{self.root}/bin:/usr/sbin:/usr/bin", "HOME": f"{self.root}/root"}

    def _copy(self, *words):
        target = self.folder / self.inside(words[-1])
        if stage := re.fullmatch("--from=(.+)", words[0]):
            source = self.work / stage[1] / words[1].lstrip("/")
            shutil.copytree(source, target, symlinks=True)
            return
        for file in context():
            if file.is_relative_to(words[0]):
                copy = target / (
                    file.relative_to(words[0]) if file != Path(words[0]) else file.name
                )
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / file, copy)

    def inside(self, text):
        return re.sub(r"(?<![^\s=])/", f"{self.root}/", text)

    def options(self, env):
        return {"env": self.env | env, "cwd": self.folder, **self.user}

    def run(self, command, env, **options):
        return subprocess.run(command, **{"check": True, **self.options(env), **options})


def context():
    """The files that the builder is sent. The last rule that matches a file or its folder wins."""
    lines = (ROOT / "deploy/Dockerfile.dockerignore").read_text().splitlines()
    rules = [line for line in lines if line and not line.startswith("#")]
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        paths = [PurePath("/", name), *PurePath("/", name).parents[:-1]]
        patterns = {rule: ("/" + rule.lstrip("!")).removeprefix("/**/") for rule in rules}
        matching = [rule for rule in rules if any(path.match(patterns[rule]) for path in paths)]
        if not matching or matching[-1].startswith("!"):
            yield Path(name)


def services(work, compose):
    """As docs/deployment.md has it: example.env is copied, and its blanks are filled in."""
    folder = shutil.copytree(ROOT / "deploy", work / "deploy")
    example = (folder / "example.env").read_text()
    (folder / ".env").write_text(re.sub("(?m)=$", lambda _: f"={secrets.token_hex(24)}", example))
    config = subprocess.check_output([compose, "config", "--format", "json"], cwd=folder)
    return json.loads(config)["services"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


class Stack(ExitStack):
    def __init__(self, work, image, services):
        super().__init__()
        self.work, self.image, self.services = work, image, services
        self.ports = {name: free_port() for name in ("postgres", "redis", "web")}
        self.processes = {}

    def start(self, name, command, **options):
        print(f"{name}: {shlex.join(map(str, command))}", flush=True)
        process = self.processes[name] = subprocess.Popen(command, **options)
        self.callback(process.wait, 60)
        self.callback(process.terminate)

    def wait(self, what, check):
        deadline = time.monotonic() + 180
        while not check():
            ended = [name for name, one in self.processes.items() if one.poll() is not None]
            assert not ended and time.monotonic() < deadline, f"No {what}. Ended: {ended}"
            time.sleep(0.5)
        print(f"ok: {what}", flush=True)

    def wait_until_healthy(self, name, *place):
        _cmd, program, *arguments = self.services[name]["healthcheck"]["test"]
        test = [program, *place, *arguments]
        self.wait(f"healthy {name}", lambda: not subprocess.run(test).returncode)

    def start_postgres(self):
        """As its image does: that user, a database of the same name, and the password required."""
        env, port = self.services["postgres"]["environment"], self.ports["postgres"]
        folder, password = self.work / "postgres", self.work / "password"
        folder.mkdir()
        shutil.chown(folder, "postgres")
        password.write_text(env["POSTGRES_PASSWORD"])
        own = {"user": "postgres", "cwd": folder, "stdout": subprocess.DEVNULL}
        login = ["--username", user := env["POSTGRES_USER"]]
        init = ["initdb", ".", *login, "--pwfile", password, "-A", "scram-sha-256", "-NE", "UTF8"]
        subprocess.run(init, check=True, **own)
        server = ["postgres", "-D", ".", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        self.start("postgres", server, **own)
        self.wait_until_healthy("postgres", "--port", port)
        secret = {**os.environ, "PGPASSWORD": env["POSTGRES_PASSWORD"]}
        create = ["createdb", "-h", "127.0.0.1", "-p", port, *login, user]
        subprocess.run(create, check=True, env=secret)

    def start_redis(self):
        place = ["--bind", "127.0.0.1", "--port", self.ports["redis"], "--loglevel", "warning"]
        self.start("redis", [*self.services["redis"]["command"], *place], cwd=self.work)
        self.wait_until_healthy("redis", "-p", self.ports["redis"])

    def environment(self, name):
        def local(found):
            return f"127.0.0.1:{self.ports[found[1]]}/"

        given = self.services[name]["environment"].items()
        return {k: re.sub(r"(?<=[@/])(postgres|redis)(?::6379)?/", local, v) for k, v in given}

    def start_signoff(self, name, *place, **options):
        service, said = self.services[name], self.image.said
        assert sorted(each["target"] for each in service["volumes"]) == sorted(said["VOLUME"])
        command = [*said["ENTRYPOINT"], *(service.get("command") or said["CMD"]), *place]
        self.start(name, command, **self.image.options(self.environment(name)), **options)

    def signoff(self, *arguments):
        """``docker compose exec web signoff ARGUMENTS``"""
        done = self.image.run(["signoff", *arguments], self.environment("web"), stdout=-1)
        return done.stdout.decode()

    def ask(self, path, token="", body=None):
        """As the TLS proxy would."""
        scheme, host = self.environment("web")["SIGNOFF_URL"].split("://")
        headers = {"Host": host, "X-Forwarded-Proto": scheme, "Authorization": f"Bearer {token}"}
        url = f"http://127.0.0.1:{self.ports['web']}{path}"
        with urlopen(Request(url, body and json.dumps(body).encode(), headers)) as answer:
            return answer.read().decode()


def try_out(stack):
    image, port = stack.image, stack.ports["web"]
    stack.start_postgres()
    stack.start_redis()
    stack.start_signoff("web", "--host", "127.0.0.1", "--port", port, stdout=subprocess.DEVNULL)
    stack.start_signoff("worker")

    exposed = image.said["EXPOSE"]
    assert [str(each["target"]) for each in stack.services["web"]["ports"]] == [exposed]
    assert re.search(rf"default:\s+{exposed}\b", stack.signoff("serve", "--help"))
    test = [word.replace(f":{exposed}/", f":{port}/") for word in image.said["HEALTHCHECK"]]
    quiet = {"check": False, "stderr": subprocess.DEVNULL}
    stack.wait("healthy web", lambda: not image.run(test, {}, **quiet).returncode)

    stack.ask("/healthz")
    assert "signoff_" in stack.ask("/metrics", stack.environment("web")["SIGNOFF_METRICS_TOKEN"])
    assert stack.ask(re.search(r'/static/[^"]+\.css', stack.ask("/sign-in/"))[0])
    assert stack.signoff("link").startswith(stack.environment("web")["SIGNOFF_URL"])

    # With Redis the web processes run no jobs, so only the worker can have proposed this.
    token = stack.signoff("token", "create", "--agent", "helper", "--learn").strip()
    said = {"id": "c1", "messages": [{"role": "user", "content": "I live in Lisbon."}]}
    stack.ask("/api/v1/conversations", token, said)
    stack.wait("proposal by the worker", lambda: '"fact"' in stack.ask("/api/v1/proposals", token))
    print(stack.signoff("doctor"))

    for name in ("worker", "web"):
        process = stack.processes[name]
        process.terminate()
        seconds = int(stack.services[name]["stop_grace_period"].removesuffix("s"))
        assert process.wait(seconds) == 0, f"{name} did not stop cleanly"


def main(compose):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    os.umask(0o022)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        work.chmod(0o755)
        described = services(work, compose)
        for name in ("web", "worker"):
            build = described[name]["build"]
            assert Path(build["context"], build["dockerfile"]) == work / "deploy/Dockerfile"
        with Stack(work, Image(work), described) as stack:
            try_out(stack)


if __name__ == "__main__":
    main(*sys.argv[1:])
