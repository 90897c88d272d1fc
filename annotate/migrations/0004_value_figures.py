from django.apps.registry import Apps
from django.db import migrations, models
from django.db.models import Count, Q

import annotate.models.columns


def flag_related_documents(apps: Apps, editor: object) -> None:
    documents = apps.get_model("annotate", "Document")._base_manager
    copies = documents.values("project", "digest").annotate(copies=Count("*"))
    repeated = copies.filter(copies__gt=1).values("digest")
    documents.filter(~Q(group="") | Q(digest__in=repeated)).update(may_be_related=True)


def request_rebuild(apps: Apps, editor: object) -> None:
    """Values are compared and counted in new ways, so everything is judged again."""
    if apps.get_model("annotate", "Project")._base_manager.exists():
        apps.get_model("annotate", "Rebuild").objects.create()


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0003_rebuild"),
    ]

    operations = [
        migrations.AddField(
            model_name="document",
            name="may_be_related",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="verdict",
            name="row_counts",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="verdict",
            name="schema_errors",
            field=annotate.models.columns.JsonText(default=list),
        ),
        migrations.AddField(
            model_name="verdict",
            name="value_causes",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="verdictcount",
            name="row_counts",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="verdictcount",
            name="schema_errors",
            field=annotate.models.columns.JsonText(default=list),
        ),
        migrations.AddField(
            model_name="verdictcount",
            name="value_causes",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="verdict",
            name="outcomes",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="verdictcount",
            name="outcomes",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.RemoveField(
            model_name="verdictcount",
            name="fields",
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("may_be_related", True)),
                fields=["project", "digest"],
                name="documents_maybe_related",
            ),
        ),
        migrations.RunPython(flag_related_documents, migrations.RunPython.noop),
        migrations.RunPython(request_rebuild, migrations.RunPython.noop),
    ]
