"""Each real host, headless, in a scratch HOME and a bare environment, against the fake model."""

import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

from tests.helpers import ROOT, need
from tests.hosts.model import Call, text_of

INSTALLED = Path(os.environ.get("HOSTS_FOLDER") or ROOT / ".venv" / "hosts")
# The hosts get these programs and no others of the user's, so none finds another install.
PATH = os.pathsep.join(
    str(folder)
    for folder in (
        Path(sys.executable).parent,
        INSTALLED / "node/bin",
        Path(shutil.which("node") or "/usr/bin/node").parent,
        os.defpath,
    )
)


def installed(name, pattern):
    found = next((INSTALLED / name).glob(pattern), None)
    need(found, f"{name} is not installed: see CONTRIBUTING.md")
    return found


class Driver:
    """``instructions`` is the file in which a team keeps its own, and ``settings`` the person's."""

    name = pattern = settings = ""
    instructions = "AGENTS.md"
    shell_tool, shell_key, write_tool = "", "command", ""
    #: For a host that would leave a slow command to finish in the background.
    patience = {}

    def __init__(self, installation, model):
        self.home, self.model = installation.home, model
        self.program = installed(self.name, self.pattern)
        ours = ("HOME", "HF_HOME", "SIGNOFF_HOME", "SIGNOFF_SEARCH_BY_MEANING", "PYTHONPATH")
        self.env = {name: installation.env[name] for name in ours} | {
            "PATH": PATH,
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "HTTPS_PROXY": model.url,
            "NO_PROXY": "127.0.0.1,localhost",
            "DO_NOT_TRACK": "1",
            "SIGNOFF_MINING_DELAY_SECONDS": "0.5",
        }
        self.configure(model.url)

    def write(self, content):
        path = self.home / self.settings
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def shell(self, command):
        return Call(self.shell_tool, {self.shell_key: command, **self.patience})

    def create(self, path):
        return Call(self.write_tool, {"file_path": str(path), "content": "New.\n"})

    def mcp(self, tool, arguments):
        return Call(tool, arguments)

    def trust_hooks(self):
        """What the person does once, in the host, after connecting. Gives the settings' gain."""
        return b""

    def run(self, folder, *arguments):
        done = subprocess.run(
            [self.program, *arguments],
            cwd=folder,
            env=self.env | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def talk(self, folder, prompt, *calls, resume=False):
        """The text of the last request that the model got, after it has made these calls."""
        self.model.requests.clear()
        self.model.script[:] = calls
        self.run(folder, *self.arguments(prompt, resume))
        assert (self.model.missing, self.model.script) == ([], []), self.model.missing
        return text_of(self.model.requests[-1])


class ClaudeCode(Driver):
    name, pattern = "claude-code", "node_modules/@anthropic-ai/claude-code-*/claude"
    settings, shell_tool, write_tool = ".claude/settings.json", "Bash", "Write"

    def configure(self, url):
        self.env["ENABLE_TOOL_SEARCH"] = "false"
        self.write({"permissions": {"allow": ["Bash", "Skill", "mcp__signoff"]}})
        self.env |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Otherwise, on a busy machine, its first request goes out without the MCP tools.
            "MCP_CONNECTION_NONBLOCKING": "false",
            "MCP_CONNECT_TIMEOUT_MS": "60000",
        }

    def arguments(self, prompt, resume):
        return ["-p", prompt, "--permission-mode", "default", *["--continue"] * resume]


class Codex(Driver):
    name, pattern = "codex", "node_modules/@openai/codex-*/vendor/*/bin/codex"
    settings, shell_tool, shell_key = ".codex/config.toml", "exec_command", "cmd"
    patience = {"yield_time_ms": 30_000}

    def configure(self, url):
        self.write(
            'model = "scripted"\nmodel_provider = "fake"\nweb_search = "disabled"\n'
            'sandbox_mode = "danger-full-access"\napproval_policy = "never"\n'
            "analytics.enabled = false\nfeatures = { plugins = false, apps = false }\n\n"
            f'[model_providers.fake]\nname = "fake"\nbase_url = "{url}/v1"\n'
        )

    def create(self, path):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+New.\n*** End Patch"
        return self.shell(f"apply_patch <<'EOF'\n{patch}\nEOF")

    def trust_hooks(self):
        """Records what its review screen does, with the hashes that Codex itself gives."""
        hello = {"clientInfo": {"name": "tests", "version": "1"}}
        messages = (
            {"id": 1, "method": "initialize", "params": hello},
            {"id": 2, "method": "hooks/list", "params": {}},
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        command = [self.program, "app-server"]
        with subprocess.Popen(command, env=self.env, cwd=self.home, **pipes) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            listed = next(each for each in map(json.loads, server.stdout) if each.get("id") == 2)
            server.terminate()
        added = "".join(
            f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
            for hook in listed["result"]["data"][0]["hooks"]
        )
        self.write((self.home / self.settings).read_text() + added)
        return added.encode()

    def arguments(self, prompt, resume):
        return ["exec", *["resume", "--last"] * resume, prompt]


class GeminiCli(Driver):
    name, pattern = "gemini-cli", "node_modules/.bin/gemini"
    settings, shell_tool, write_tool = ".gemini/settings.json", "run_shell_command", "write_file"
    instructions = "GEMINI.md"

    def configure(self, url):
        self.write(
            {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-flash"},
                "privacy": {"usageStatisticsEnabled": False},
                "tools": {"useRipgrep": False},
            }
        )
        self.env |= {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def arguments(self, prompt, resume):
        return ["--yolo", "-p", prompt, *["--resume", "latest"] * resume]


class Hermes(Driver):
    name, pattern = "hermes", "bin/hermes"
    settings, shell_tool = ".hermes/config.yaml", "terminal"
    instructions = "CLAUDE.md"

    def configure(self, url):
        self.write(
            f"model:\n  provider: custom\n  default: scripted\n  base_url: {url}/v1\n"
            "  api_key: dummy\n  context_length: 200000\n"
            "security: {tirith_enabled: false, allow_lazy_installs: false}\n"
            "model_catalog: {enabled: false}\n"
        )

    def arguments(self, prompt, resume):
        return ["chat", "-Q", "--yolo", "-q", prompt, *["--continue"] * resume]


class OpenClaw(Driver):
    name, pattern = "openclaw", "node_modules/.bin/openclaw"
    settings, shell_tool = ".openclaw/openclaw.json", "exec"
    patience = {"yieldMs": 120_000}

    def configure(self, url):
        model = {"id": "scripted", "name": "scripted", "contextWindow": 200_000, "maxTokens": 4096}
        provider = {"baseUrl": f"{url}/v1", "apiKey": "dummy", "api": "openai-completions"}
        self.write(
            {
                "models": {"providers": {"fake": provider | {"models": [model]}}},
                "agents": {"defaults": {"model": {"primary": "fake/scripted"}}},
            }
        )
        self.env |= {"OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_DISABLE_BONJOUR": "1"}

    def mcp(self, tool, arguments):
        """It lists MCP tools behind a search tool of its own."""

        def wrapped(text):
            given = arguments(text) if callable(arguments) else arguments
            return {"id": f"signoff__{tool}", "args": given}

        return Call("tool_call", wrapped)

    def arguments(self, prompt, resume):
        self.session = self.session if resume else str(uuid.uuid4())
        return ["agent", "--local", "--session-id", self.session, "-m", prompt]


class OpenCode(Driver):
    name, pattern = "opencode", "node_modules/opencode-*-*/bin/opencode"
    settings, shell_tool = ".config/opencode/opencode.json", "bash"
    instructions = "CLAUDE.md"

    def configure(self, url):
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"scripted": {}}}
        provider["options"] = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
        self.write({"model": "fake/scripted", "provider": {"fake": provider}})
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE")
        self.env |= {f"OPENCODE_DISABLE_{name}": "1" for name in off}
        self.env["npm_config_offline"] = "true"

    def arguments(self, prompt, resume):
        return ["run", *["--continue"] * resume, prompt]


DRIVERS = {each.name: each for each in (ClaudeCode, Codex, GeminiCli, Hermes, OpenClaw, OpenCode)}
