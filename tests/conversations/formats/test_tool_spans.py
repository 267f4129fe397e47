"""Tool spans with no call id, beside requests that give each call one."""

import pytest

from tests.conversations.formats.reading import calls, chat_span, otlp, span

PROMPT = ("user", "Weather?")


def request(number, city):
    return {"type": "tool_call", "id": f"c{number}", "name": "sky", "arguments": {"city": city}}


def exchange(number, city):
    result = {"type": "tool_call_response", "id": f"c{number}", "result": city}
    return [("assistant", request(number, city)), ("tool", result)]


def run(start, city):
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "sky",
        "gen_ai.tool.call.arguments": {"city": city},
        "gen_ai.tool.call.result": city,
    }
    return span(f"run{start}", start, attributes)


def lasting(made, seconds):
    return made | {"endTimeUnixNano": str(int(made["startTimeUnixNano"]) + seconds * 10**9)}


WHOLE = [PROMPT, *exchange(1, "Graz"), *exchange(2, "Linz"), *exchange(3, "Graz")]
RUNS = [run(2, "Graz"), run(4, "Linz"), run(6, "Graz")]


@pytest.mark.parametrize(
    "requests",
    [
        [chat_span("later", 7, WHOLE, "Sunny.")],
        [
            lasting(chat_span("agent", 0, WHOLE, "Sunny."), 9),
            chat_span("later", 7, WHOLE, "Sunny."),
        ],
        [
            lasting(chat_span(f"streamed{n}", 2 * n - 1, WHOLE[: 2 * n - 1], request(n, city)), 2)
            for n, city in ((1, "Graz"), (2, "Linz"), (3, "Graz"))
        ],
    ],
    ids=["in a later history", "in the agent's span", "in a reply that ends after the run"],
)
def test_each_call_counts_once_wherever_its_request_is(requests):
    found = calls([otlp(*requests, *RUNS)])
    assert [(call.arguments["city"], call.output) for call in found] == [
        (city, city) for city in ("Graz", "Linz", "Graz")
    ]


def test_a_run_is_not_taken_for_a_like_call_from_earlier_in_the_conversation():
    earlier = chat_span("first", 0, [PROMPT, *exchange(1, "Graz"), ("user", "And now?")], "Hm.")
    assert len(calls([otlp(earlier, run(2, "Graz"))])) == 2
