"""Builds invented conversations from a few words each."""

from itertools import count

from conversations.transcript import CallStatus, Origin, ToolCall, Transcript, Turn

_keys = count()


def _turn(origin, text="", call=None):
    return Turn(f"t{next(_keys)}", origin, text, call=call)


def you(text):
    return _turn(Origin.TYPED, text)


def agent(text="Done."):
    return _turn(Origin.AGENT, text)


def harness(text):
    return _turn(Origin.HARNESS, text)


def tool(name, /, output="ok", error=None, status=None, **arguments):
    status = status or (CallStatus.FAILED if error else CallStatus.OK)
    return _turn(Origin.TOOL, call=ToolCall(name, arguments, error or output, status))


def sh(command, **more):
    return tool("Bash", command=command, **more)


def edit():
    return tool("Edit", file_path="src/app.py")


def talk(*turns, **fields):
    return Transcript(f"c{next(_keys)}", "own", list(turns), **fields)


def task(*calls, request="Please handle the next ticket", **fields):
    """A conversation of one task with two typed turns. A string is a shell command."""
    turns = [sh(call) if isinstance(call, str) else call for call in calls]
    return talk(you(request), *turns, agent(), you("thanks"), agent(), **fields)
