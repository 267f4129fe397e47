"""The time until ``signoff mcp`` has listed its tools, against importing the MCP library.

python -m benchmarks.mcp_start [ROUNDS]
"""

import json
import statistics
import subprocess
import sys
import time

from benchmarks import harness

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}
_REQUESTS = [
    json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
    for number, (method, params) in enumerate((("initialize", _HELLO), ("tools/list", {})))
]
# It says when it is done, so that neither side is timed while it exits.
_IMPORT = [sys.executable, "-c", "import mcp; print(flush=True)"]


def until_answered(command: list[str], requests: list[str]) -> float:
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        assert run.stdin and run.stdout
        for request in requests:
            print(request, file=run.stdin, flush=True)
            answer = run.stdout.readline()
        took = time.perf_counter() - start
    if request and "get_context" not in answer:
        sys.exit(f"The server answered {answer!r}.")
    return took


def main(rounds: int) -> None:
    with harness.scratch():
        server = [*harness.SIGNOFF, "mcp"]
        pairs = [
            (until_answered(_IMPORT, [""]), until_answered(server, _REQUESTS))
            for _round in range(rounds + 1)
        ][1:]
    base, took = (statistics.median(side) for side in zip(*pairs, strict=True))
    print(f"import mcp {base:.2f} s  tools/list {took:.2f} s  {took / base:.2f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 15)
