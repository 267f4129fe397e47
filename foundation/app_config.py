from importlib import import_module
from typing import ClassVar

from django.apps import AppConfig


class SignoffApp(AppConfig):
    """``registers`` names the app's modules that declare kinds, jobs, panels or listeners."""

    default = False
    registers: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls.default = True

    def ready(self) -> None:
        for module in self.registers:
            import_module(f"{self.name}.{module}")
