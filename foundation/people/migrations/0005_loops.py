from typing import Any

from django.db import migrations, models

COLUMNS = {
    name: f"learns_{name}" for name in ("profile", "skills", "lessons", "scenarios", "reflection")
}


def gather(apps: Any, schema_editor: Any) -> None:
    for agent in apps.get_model("people", "Agent").objects.all():
        agent.loops = {name: True for name, column in COLUMNS.items() if getattr(agent, column)}
        agent.save(update_fields=["loops"])


def spread(apps: Any, schema_editor: Any) -> None:
    for name, column in COLUMNS.items():
        apps.get_model("people", "Agent").objects.filter(loops__has_key=name).update(
            **{column: True}
        )


class Migration(migrations.Migration):
    dependencies = [("people", "0004_namesakes")]

    operations = [
        migrations.AddField("agent", "loops", models.JSONField(default=dict)),
        migrations.RunPython(gather, spread),
        *(migrations.RemoveField("agent", column) for column in COLUMNS.values()),
    ]
