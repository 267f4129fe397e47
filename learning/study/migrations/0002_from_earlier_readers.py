from typing import Any

from django.db import migrations

from foundation.ids import new_id

EXTRACTORS = (
    "profile.rules",
    "profile.llm",
    "lessons.signals",
    "skills.steps",
    "skills.llm",
    "scenarios.discover",
    "methodologies.extract",
)


def carry_over(apps: Any, schema_editor: Any) -> None:
    item, cursor = apps.get_model("review", "Item"), apps.get_model("review", "Cursor")
    leftover = apps.get_model("study", "Leftover")
    pending = item.objects.filter(state="pending", source__in=EXTRACTORS)
    leftover.objects.bulk_create(
        [
            leftover(id=new_id(), item_id=pk, person_id=person)
            for pk, person in pending.values_list("pk", "person")
        ],
        batch_size=500,
    )
    # What a model has read, or was never to be sent, is not sent now.
    cursor.objects.filter(extractor="profile.llm").update(extractor="study")
    cursor.objects.filter(extractor="skills.llm").update(extractor="study.skipped")
    cursor.objects.filter(extractor="methodologies.extract").delete()


class Migration(migrations.Migration):
    dependencies = [("study", "0001_initial")]
    operations = [migrations.RunPython(carry_over, migrations.RunPython.noop)]
