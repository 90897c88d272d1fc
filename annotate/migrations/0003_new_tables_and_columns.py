import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotate.models.columns


class Migration(migrations.Migration):
    dependencies = [
        ("annotate", "0002_plain_names"),
    ]

    operations = [
        migrations.CreateModel(
            name="DecisionDraft",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("inputs", annotate.models.columns.JsonText(default=dict)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("writer", models.CharField(blank=True, max_length=16)),
                ("sequence", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.CreateModel(
            name="Duel",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("compared", models.PositiveIntegerField()),
                ("differing", models.PositiveIntegerField()),
                ("labels", models.PositiveIntegerField()),
                ("last_output", models.BigIntegerField()),
                ("awaited", models.BigIntegerField(null=True)),
                ("is_open", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="EditorTab",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("sequence", models.PositiveIntegerField(default=0)),
                ("saved", annotate.models.columns.JsonText()),
                ("address", models.TextField(blank=True)),
                ("inputs", annotate.models.columns.JsonText(default=dict)),
                ("updated_at", models.DateTimeField(auto_now=True)),
            ],
        ),
        migrations.CreateModel(
            name="Mail",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("address", models.EmailField(blank=True, max_length=254)),
                ("subject", models.TextField()),
                ("sealed_body", models.TextField()),
                ("sealed_link", models.TextField()),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("sending", "Sending"),
                            ("sent", "Sent"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("lease_ends_at", models.DateTimeField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="PageWords",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                ("words", annotate.models.columns.JsonText()),
            ],
        ),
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
        migrations.CreateModel(
            name="Repeat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("field_ids", annotate.models.columns.JsonText(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Verdict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("syntax", models.BooleanField()),
                ("schema", models.BooleanField(null=True)),
                ("fidelity", models.BooleanField(null=True)),
                ("cause", models.CharField(blank=True, max_length=32)),
                ("has_output", models.BooleanField(default=False)),
                ("is_reviewed", models.BooleanField(default=False)),
                ("is_overruled", models.BooleanField(default=False)),
                ("reviewed_fidelity", models.BooleanField(null=True)),
                ("family", models.CharField(blank=True, max_length=200)),
                (
                    "split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")], max_length=8
                    ),
                ),
                (
                    "present_split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")], max_length=8
                    ),
                ),
                ("gist", annotate.models.columns.JsonText(default=list)),
                ("marks", models.TextField(blank=True)),
                ("failed_checks", annotate.models.columns.JsonText(default=list)),
                ("unlabelled", annotate.models.columns.JsonText(default=list)),
                ("value_counts", annotate.models.columns.JsonText(default=dict)),
                ("notes", annotate.models.columns.JsonText(default=list)),
                ("looser", annotate.models.columns.JsonText(default=dict)),
                ("row_counts", annotate.models.columns.JsonText(default=dict)),
                ("value_causes", annotate.models.columns.JsonText(default=dict)),
                ("schema_errors", annotate.models.columns.JsonText(default=list)),
                ("outcomes", annotate.models.columns.JsonText(default=dict)),
                ("fields", annotate.models.columns.JsonText(default=dict)),
                ("overruled", annotate.models.columns.JsonText(default=dict)),
            ],
        ),
        migrations.CreateModel(
            name="VerdictCount",
            fields=[
                ("syntax", models.BooleanField()),
                ("schema", models.BooleanField(null=True)),
                ("fidelity", models.BooleanField(null=True)),
                ("cause", models.CharField(blank=True, max_length=32)),
                ("has_output", models.BooleanField(default=False)),
                ("is_reviewed", models.BooleanField(default=False)),
                ("is_overruled", models.BooleanField(default=False)),
                ("reviewed_fidelity", models.BooleanField(null=True)),
                ("family", models.CharField(blank=True, max_length=200)),
                (
                    "split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")], max_length=8
                    ),
                ),
                (
                    "present_split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")], max_length=8
                    ),
                ),
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("amount", models.BigIntegerField()),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="GroupTotal",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("total", annotate.models.columns.JsonText()),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.run",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="VerdictSum",
            fields=[
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("figure", models.CharField(max_length=32)),
                ("name", annotate.models.columns.JsonText()),
                ("terms", annotate.models.columns.JsonText()),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="run",
            name="one_run_per_name",
        ),
        migrations.RemoveField(
            model_name="decision",
            name="overturns_agreement",
        ),
        migrations.AddField(
            model_name="agreementsums",
            name="final",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="answer",
            name="active_seconds",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="answer",
            name="neighbour",
            field=models.CharField(max_length=200, null=True),
        ),
        migrations.AddField(
            model_name="answerdraft",
            name="active_seconds",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="batch",
            name="is_undone",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="batch",
            name="notes_repeats",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="batch",
            name="run_labels",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="document",
            name="is_drawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="is_left_behind",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="is_scan",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="may_be_copy",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="document",
            name="neighbour",
            field=models.CharField(max_length=200, null=True),
        ),
        migrations.AddField(
            model_name="document",
            name="place",
            field=models.PositiveIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="documentcount",
            name="is_drawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="documentcount",
            name="is_left_behind",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="invitation",
            name="account",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="opening",
            name="extent",
            field=models.PositiveSmallIntegerField(
                choices=[(1, "Text"), (2, "Answers"), (3, "Verdict")], default=3
            ),
        ),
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
        migrations.AddField(
            model_name="reference",
            name="neighbour",
            field=models.CharField(max_length=200, null=True),
        ),
        migrations.AddField(
            model_name="releaserow",
            name="is_drawn",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="releaserow",
            name="key",
            field=models.CharField(blank=True, max_length=200),
        ),
        migrations.AddField(
            model_name="run",
            name="has_raw_text",
            field=models.BooleanField(default=True),
        ),
        migrations.AddField(
            model_name="run",
            name="is_deleted",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="run",
            name="spend",
            field=annotate.models.columns.JsonText(default=dict),
        ),
        migrations.AddField(
            model_name="seat",
            name="skipped_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="step",
            name="ignored_schema",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="step",
            name="thinking_tokens",
            field=models.PositiveBigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="token",
            name="expires_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="token",
            name="is_read_only",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="token",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="email",
            field=models.EmailField(blank=True, max_length=254),
        ),
        migrations.AddField(
            model_name="user",
            name="is_locked",
            field=models.BooleanField(default=False),
        ),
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
        migrations.AlterField(
            model_name="event",
            name="kind",
            field=models.CharField(
                choices=[
                    ("role", "Role"),
                    ("invitation", "Invitation"),
                    ("removal", "Removal"),
                    ("account", "Account"),
                    ("settings", "Settings"),
                    ("archiving", "Archiving"),
                    ("unarchiving", "Unarchiving"),
                    ("erasure", "Erasure"),
                    ("export", "Export"),
                    ("pilot", "Pilot"),
                    ("duel", "Duel"),
                    ("move", "Move"),
                    ("run_renaming", "Run Renaming"),
                    ("run_deletion", "Run Deletion"),
                    ("project_deletion", "Project Deletion"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="event",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="events",
                to="annotate.project",
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("import", "Import"),
                    ("export", "Export"),
                    ("reseat", "Change of overlap"),
                    ("revise", "New version of the contract"),
                    ("audit", "Audit"),
                    ("duel", "Finding where two runs differ"),
                    ("release", "Release"),
                    ("judge", "Judging"),
                    ("hold_out", "Holding out"),
                    ("extract", "Run of a model"),
                    ("find_words", "Finding the words on a scan"),
                    ("undo", "Undoing an import"),
                    ("erase", "Erasure"),
                    ("delete_run", "Deleting a run"),
                    ("delete_project", "Deleting the project"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="phase",
            field=models.CharField(
                blank=True,
                choices=[
                    ("reading", "Reading"),
                    ("settling", "Updating gold"),
                    ("judging", "Judging"),
                    ("extracting", "Extracting"),
                    ("writing", "Writing"),
                    ("removing", "Removing"),
                ],
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="releaserow",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AlterField(
            model_name="releaserow",
            name="gold",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.gold",
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(
                    ("active_seconds__isnull", False),
                    models.Q(("predecessor__isnull", False), _negated=True),
                ),
                fields=["version", "id"],
                name="timed_answers",
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_deleted", False)),
                fields=("project", "name"),
                name="one_run_per_name",
            ),
        ),
        migrations.AddField(
            model_name="decisiondraft",
            name="document",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="decisiondraft",
            name="member",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.membership",
            ),
        ),
        migrations.AddField(
            model_name="duel",
            name="first",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="duel",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="duels",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="duel",
            name="second",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="duel",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="documents",
                to="annotate.duel",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("may_be_copy", True)),
                fields=["project", "digest"],
                name="copied_texts",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("group", ""), _negated=True),
                fields=["project"],
                name="documents_in_groups",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("duel__isnull", False)),
                fields=["duel", "place"],
                name="documents_by_duel",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("neighbour__isnull", False)),
                fields=["project", "neighbour"],
                name="documents_by_neighbour",
            ),
        ),
        migrations.AddField(
            model_name="editortab",
            name="member",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.membership",
            ),
        ),
        migrations.AddField(
            model_name="mail",
            name="invitation",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="mail",
                to="annotate.invitation",
            ),
        ),
        migrations.AddField(
            model_name="mail",
            name="owner",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="mails",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="pagewords",
            name="original",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="pages",
                to="annotate.original",
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="answer",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.answer",
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.batch"
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="document",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="output",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.output",
            ),
        ),
        migrations.AddField(
            model_name="repeat",
            name="reference",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.reference",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="verdicts",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="gold",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotate.gold"
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="output",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.output",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="review",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.review",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="verdicts",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="verdict",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.contractversion",
            ),
        ),
        migrations.AddField(
            model_name="verdictcount",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.run"
            ),
        ),
        migrations.AddField(
            model_name="verdictsum",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.run"
            ),
        ),
        migrations.AddConstraint(
            model_name="decisiondraft",
            constraint=models.UniqueConstraint(
                fields=("document", "member"), name="one_draft_per_reviewer"
            ),
        ),
        migrations.AddConstraint(
            model_name="duel",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_open", True)), fields=("project",), name="one_open_duel"
            ),
        ),
        migrations.AddConstraint(
            model_name="editortab",
            constraint=models.UniqueConstraint(fields=("member", "key"), name="one_row_per_tab"),
        ),
        migrations.AddConstraint(
            model_name="pagewords",
            constraint=models.UniqueConstraint(
                fields=("original", "number"), name="one_row_a_page"
            ),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("run", "document"), name="one_verdict_each"),
        ),
    ]
