from django.db import migrations, models

import annotate.models.columns


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0004_value_figures"),
    ]

    operations = [
        migrations.AddField(
            model_name="run",
            name="has_raw_text",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="run",
            name="spend",
            field=annotate.models.columns.JsonText(default=dict),
        ),
    ]
