from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def copy_scopes(apps: Any, schema_editor: Any) -> None:
    """Until now only an item had a scope, which held for all its revisions."""
    item = apps.get_model("review", "Item").objects.filter(pk=OuterRef("item"))
    apps.get_model("review", "Revision").objects.update(
        project=Subquery(item.values("project")), scope_agent=Subquery(item.values("scope_agent"))
    )


class Migration(migrations.Migration):
    dependencies = [("review", "0003_scope_of_revisions")]

    operations = [migrations.RunPython(copy_scopes, migrations.RunPython.noop)]
