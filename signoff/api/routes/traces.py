"""OTLP/HTTP for traces, in protobuf and JSON. It answers in the encoding that it was asked in."""

import json
import zlib
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from bridge import callers
from conversations.formats.spans import Span, spans_in
from conversations.traces import conf
from conversations.traces.receiver import Received, receive
from foundation.errors import InvalidError, SignoffError
from signoff.api.bodies import UnreadableError, error_response, json_response

PROTOBUF, JSON = "application/x-protobuf", "application/json"


class TooLargeError(InvalidError):
    http_status = 413


class UnsupportedError(InvalidError):
    http_status = 415


@csrf_exempt
@login_not_required
@require_POST
def export(request: HttpRequest) -> HttpResponse:
    binary = request.content_type == PROTOBUF
    try:
        caller = callers.authenticate_agent(
            callers.bearer(request.headers.get("Authorization", ""))
        )
        if request.content_type not in (PROTOBUF, JSON):
            raise UnsupportedError(_("Send application/x-protobuf or application/json."))
        received = receive(caller=caller, spans=_spans(_body(request), binary))
    except SignoffError as error:
        return _status(error, binary)
    return _answer(received, binary)


def _body(request: HttpRequest) -> bytes:
    limit = conf.MAX_REQUEST_MB() * 1024 * 1024
    body, encoding = request.read(limit + 1), request.headers.get("Content-Encoding", "").lower()
    if encoding not in ("", "identity", "gzip", "deflate"):
        raise UnsupportedError(_("Compress the body with gzip or deflate, or not at all."))
    if encoding in ("gzip", "deflate") and len(body) <= limit:
        inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            body = inflater.decompress(body, limit + 1)
        except zlib.error:
            body = b""
        if not inflater.eof and len(body) <= limit:
            raise UnreadableError(_("The compressed body is damaged or cut off."))
    if len(body) > limit:
        raise TooLargeError(
            _("The request holds more than %(size)d MB. Send smaller batches, or raise %(name)s.")
            % {"size": conf.MAX_REQUEST_MB(), "name": conf.MAX_REQUEST_MB.variable}
        )
    return body


def _spans(body: bytes, binary: bool) -> list[Span]:
    try:
        value = _from_protobuf(body) if binary else json.loads(body)
        if isinstance(value, dict) and (not value or "resourceSpans" in value):
            return list(spans_in(value))
    except (ValueError, RecursionError):
        pass
    raise UnreadableError(_("The body is not an OTLP ExportTraceServiceRequest."))


def _from_protobuf(body: bytes) -> Any:
    from google.protobuf.json_format import MessageToDict
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

    try:
        return MessageToDict(ExportTraceServiceRequest.FromString(body))
    except DecodeError:
        return None


def _answer(received: Received, binary: bool) -> HttpResponse:
    if not binary:
        partial = {"rejectedSpans": str(received.rejected), "errorMessage": received.message}
        return json_response({"partialSuccess": partial} if received.message else {})
    from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

    answer = ExportTraceServiceResponse()
    if received.message:
        answer.partial_success.rejected_spans = received.rejected
        answer.partial_success.error_message = received.message
    return HttpResponse(answer.SerializeToString(), content_type=PROTOBUF)


def _status(error: SignoffError, binary: bool) -> HttpResponse:
    """OTLP's errors are a ``google.rpc.Status``, of which only the message is used."""
    response = error_response(error)
    if not binary:
        response.content = json.dumps({"message": str(error), "detail": str(error)})
        return response
    from opentelemetry.proto.trace.v1.trace_pb2 import Status

    # A span's status has its message in the same field, which spares a package for one class.
    response.content = Status(message=str(error)).SerializeToString()
    response["Content-Type"] = PROTOBUF
    return response


urlpatterns = [path("v1/traces", export, name="otlp-traces")]
