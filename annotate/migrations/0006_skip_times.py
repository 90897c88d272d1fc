from django.apps.registry import Apps
from django.db import migrations, models


def date_skips(apps: Apps, schema_editor: object) -> None:
    """A seat that is still skipped has not been touched since."""
    seats = apps.get_model("annotate", "Seat").objects
    seats.filter(state="skipped").update(skipped_at=models.F("touched_at"))


class Migration(migrations.Migration):
    dependencies = [("annotate", "0005_run_spend")]

    operations = [
        migrations.AlterField(
            model_name="decision",
            name="kind",
            field=models.CharField(
                choices=[
                    ("settled", "settled it"),
                    ("contract_fault", "ruled that the contract is at fault"),
                    ("sent_back", "sent it back to its annotators"),
                    ("reopened", "reopened it for a reviewer"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="seat", name="skipped_at", field=models.DateTimeField(null=True)
        ),
        migrations.RunPython(date_skips, migrations.RunPython.noop),
    ]
