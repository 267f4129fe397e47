"""Entry points: settings, URLs, ASGI, Celery, the CLI, REST and MCP."""

from foundation.moved import keep_old_paths

keep_old_paths(__name__)
