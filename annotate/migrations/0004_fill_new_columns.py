"""Work out the new columns for what 0.1.0 stored."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Count, F

_FILES = (
    *(".zip", ".pdf", ".docx", ".md", ".markdown"),
    *(".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".gif"),
)


def mark_documents(apps: Apps, schema_editor: object) -> None:
    documents = apps.get_model("annotate", "Document")._base_manager
    copies = documents.values("project", "digest").annotate(copies=Count("*"))
    repeated = copies.filter(copies__gt=1).values("digest")
    documents.filter(digest__in=repeated).update(may_be_copy=True)
    scans = apps.get_model("annotate", "Original")._base_manager.filter(scanned_pages__gt=0)
    documents.filter(pk__in=scans.values("document")).update(is_scan=True)
    asked_again = documents.filter(stage="annotating", version__asks_gold=False).exclude(asked=[])
    asked_again.update(is_left_behind=True)


def date_skips(apps: Apps, schema_editor: object) -> None:
    """A seat that is still skipped has not been touched since."""
    seats = apps.get_model("annotate", "Seat").objects
    seats.filter(state="skipped").update(skipped_at=F("touched_at"))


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


def describe_batches(apps: Apps, schema_editor: object) -> None:
    apps.get_model("annotate", "Batch").objects.update(notes_repeats=False)
    # Which of a run's files said what was not kept, so each is taken to have said it all.
    for run in apps.get_model("annotate", "Run").objects.all():
        names = "is_scripted", "has_raw_text", "model_name"
        run.batches.update(run_labels={name: getattr(run, name) for name in names})


def mark_locked_accounts(apps: Apps, schema_editor: object) -> None:
    """Only locking made a password unusable, and an account that never had one has a bare "!"."""
    users = apps.get_model("annotate", "User").objects
    users.filter(password__startswith="!").exclude(password="!").update(is_locked=True)


def ask_for_rebuild(apps: Apps, schema_editor: object) -> None:
    """Values are compared and counted in new ways, so everything is judged again."""
    if apps.get_model("annotate", "Project")._base_manager.exists():
        apps.get_model("annotate", "Rebuild").objects.create()


class Migration(migrations.Migration):
    dependencies = [("annotate", "0003_new_tables_and_columns")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop, elidable=True)
        for step in (
            mark_documents,
            date_skips,
            mark_imports_of_files,
            describe_batches,
            mark_locked_accounts,
            ask_for_rebuild,
        )
    ]
