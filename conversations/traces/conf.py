from foundation.conf import Setting

WAIT_SECONDS = Setting(
    "OTLP_WAIT_SECONDS", 20, "How long a trace with no root span yet waits for more spans."
)
MAX_REQUEST_MB = Setting(
    "OTLP_MAX_REQUEST_MB", 32, "Largest OTLP request, in MB, once decompressed.", minimum=1
)
