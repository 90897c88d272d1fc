from django.apps.registry import Apps
from django.db import migrations, models

import annotate.models.columns

_FILES = (
    *(".zip", ".pdf", ".docx", ".md", ".markdown"),
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"),
)


def mark_imports_of_files(apps: Apps, schema_editor: object) -> None:
    """So that their pages count files, and not lines."""
    with_originals = set(
        apps.get_model("annotate", "Original")._base_manager.values_list("batch__job", flat=True)
    )
    for job in apps.get_model("annotate", "Job").objects.filter(kind="import"):
        is_named_so = job.arguments.get("file_name", "").lower().endswith(_FILES)
        if (
            job.result
            and job.arguments.get("kind") == "documents"
            and (is_named_so or job.pk in with_originals)
        ):
            job.result["are_files"] = True
            job.save(update_fields=["result"])


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0006_skip_times"),
    ]

    operations = [
        migrations.AddField(
            model_name="original",
            name="reader_version",
            field=models.PositiveSmallIntegerField(default=1),
        ),
        migrations.AddField(
            model_name="original",
            name="unread",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.RunPython(mark_imports_of_files, migrations.RunPython.noop),
    ]
