"""OpenTelemetry spans out of their envelopes: OTLP JSON, Tempo, Jaeger and the SDKs' own dumps."""

import base64
import binascii
from collections.abc import Iterator
from dataclasses import dataclass, field

from conversations.formats.values import Json, decoded, identifier, mapping, moment, objects, string

_CONTAINERS = (
    *("resourceSpans", "scopeSpans", "instrumentationLibrarySpans", "resource_spans"),
    *("scope_spans", "batches", "data", "traces", "spans"),
)
_KEPT = ("gen_ai.", "llm.input_", "llm.output_", "gcp.vertex.agent.", "signoff.", "tool.")
_ALSO_KEPT = frozenset(
    {"session.id", "user.id", "enduser.id", "service.name", "error.type", "error"}
    | {"otel.status_code", "openinference.span.kind", "input.value", "output.value"}
)


@dataclass(slots=True)
class Span:
    """Times are epoch seconds. ``attributes`` holds only what conversations are read from."""

    trace: str
    id: str
    parent: str = ""
    start: float = 0
    end: float = 0
    error: str | None = None
    attributes: Json = field(default_factory=dict)
    events: list[Json] = field(default_factory=list)


def spans_in(
    value: Json, resource: Json | None = None, processes: Json | None = None
) -> Iterator[Span]:
    resource = _attributes(mapping(value.get("resource")).get("attributes")) or resource or {}
    processes = mapping(value.get("processes")) or processes or {}
    if _is_span(value):
        service = mapping(processes.get(string(value.get("processID")))).get("serviceName")
        yield _span(value, {"service.name": service} if service else resource)
        return
    for name in _CONTAINERS:
        for child in objects(value.get(name)):
            yield from spans_in(child, resource, processes)
    for name in ("trace", "result"):
        if isinstance(value.get(name), dict):
            yield from spans_in(value[name], resource, processes)


def _is_span(value: Json) -> bool:
    named = "spanId" in value or "spanID" in value or "span_id" in value
    return (named or "span_id" in mapping(value.get("context"))) and "role" not in value


def _span(raw: Json, resource: Json) -> Span:
    context = mapping(raw.get("context")) | raw
    references = objects(raw.get("references"))
    parent = _first(raw, "parentSpanId", "parentSpanID", "parent_span_id", "parent_id")
    parent = parent or mapping(raw.get("parent")).get("span_id")
    start = _seconds(
        _first(raw, "startTimeUnixNano", "start_time_unix_nano", "startTime", "start_time")
    )
    end = _seconds(_first(raw, "endTimeUnixNano", "end_time_unix_nano", "endTime", "end_time"))
    if not end and isinstance(raw.get("duration"), int) and 0 < raw["duration"] < 1e15:
        end = start + raw["duration"] / 1e6
    attributes = resource | _attributes(raw.get("attributes") or raw.get("tags"))
    return Span(
        trace=_hex(_first(context, "traceId", "traceID", "trace_id"), 32),
        id=_hex(_first(context, "spanId", "spanID", "span_id"), 16),
        parent=_hex(parent or (references[0].get("spanID") if references else None), 16),
        start=start,
        end=max(start, end),
        error=_error(mapping(raw.get("status")), attributes),
        attributes=attributes,
        events=list(_events(raw)),
    )


def _first(value: Json, *names: str) -> object:
    return next((value[name] for name in names if value.get(name)), None)


def _seconds(value: object) -> float:
    at = moment(value)
    return at.timestamp() if at else 0


def _hex(value: object, digits: int) -> str:
    """Ids are hex in OTLP JSON, base64 in protobuf's JSON, and numbers in some dumps."""
    if isinstance(value, str) and value.isdecimal() and digits < len(value) < 2 * digits:
        value = int(value)
    if isinstance(value, int):
        return f"{value:0{digits}x}"
    text = identifier(value).removeprefix("0x")
    if text.endswith("="):
        try:
            return base64.b64decode(text).hex()
        except (binascii.Error, ValueError):
            return text
    return text.lower()


def _error(status: Json, attributes: Json) -> str | None:
    code = status.get("code", status.get("status_code", attributes.get("otel.status_code")))
    failed = code == 2 or string(code).upper().endswith("ERROR") or attributes.get("error") is True
    if not failed and not attributes.get("error.type"):
        return None
    return string(
        status.get("message") or status.get("description") or attributes.get("error.type")
    )


def _events(raw: Json) -> Iterator[Json]:
    for event in objects(raw.get("events") or raw.get("logs")):
        values = _pairs(event.get("attributes") or event.get("fields"))
        name = string(event.get("name") or values.get("event"))
        if name.startswith("gen_ai."):
            yield {"name": name, "attributes": values}


def _attributes(raw: object) -> Json:
    return {
        name: value
        for name, value in _pairs(raw).items()
        if (name.startswith(_KEPT) or name in _ALSO_KEPT) and name != "gen_ai.tool.definitions"
    }


def _pairs(raw: object) -> Json:
    if isinstance(raw, dict):
        return raw
    return {string(pair.get("key")): _value(pair.get("value")) for pair in objects(raw)}


def _value(typed: object) -> object:
    if not isinstance(typed, dict):
        return typed
    kind, value = next(((k, v) for k, v in typed.items() if v is not None), ("", None))
    if kind in ("arrayValue", "array_value"):
        return [_value(item) for item in objects(mapping(value).get("values"))]
    if kind in ("kvlistValue", "kvlist_value"):
        return _pairs(mapping(value).get("values"))
    # Tempo wraps a long string a second time.
    if string(value).startswith('{"stringValue"'):
        return mapping(decoded(value)).get("stringValue", value)
    return value
