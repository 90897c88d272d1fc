from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0002_plain_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="Rebuild",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("project_id_reached", models.BigIntegerField(null=True)),
                ("document_id_reached", models.BigIntegerField(default=0)),
                ("golds_changed", models.PositiveBigIntegerField(default=0)),
            ],
        ),
    ]
