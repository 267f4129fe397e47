from datetime import time

from foundation.conf import Setting


class TimeOfDay(Setting[str]):
    """When a daily job runs: a time such as ``23:00``, or ``off``."""

    def _parse(self, raw: str) -> object:
        if raw.lower() == "off":
            return "off"
        try:
            hours, minutes = raw.split(":")
            return time(int(hours), int(minutes)).isoformat("minutes")
        except (ValueError, OverflowError):
            raise self._error(raw, "a time such as 23:00, or to off") from None

    @property
    def is_off(self) -> bool:
        return self() == "off"

    def at(self) -> time:
        """A job that is switched off still comes due, at its usual time, and does nothing."""
        return time.fromisoformat(self.default if self.is_off else self())
