from django.db.models.signals import post_migrate

from features.operations.planner import describe_indexes
from foundation.app_config import SignoffApp


class OperationsApp(SignoffApp):
    name = "features.operations"
    registers = ("checks", "ledger_entries", "ledger_replay", "listeners")

    def ready(self) -> None:
        super().ready()
        post_migrate.connect(describe_indexes, sender=self)
