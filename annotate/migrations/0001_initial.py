import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import annotate.models.columns


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="User",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("password", models.CharField(max_length=128, verbose_name="password")),
                (
                    "last_login",
                    models.DateTimeField(blank=True, null=True, verbose_name="last login"),
                ),
                ("name", models.CharField(max_length=200, unique=True, verbose_name="name")),
                ("is_administrator", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Document",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("family", models.CharField(blank=True, max_length=200)),
                (
                    "split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")],
                        default="dev",
                        max_length=8,
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("annotating", "waiting for answers"),
                            ("disputed", "for the reviewer"),
                            ("returned", "sent back"),
                            ("contract_fault", "contract at fault"),
                            ("gold", "gold"),
                        ],
                        default="annotating",
                        max_length=16,
                    ),
                ),
                ("open_seats", models.PositiveSmallIntegerField()),
                ("has_answers", models.BooleanField(default=False)),
                ("barred_annotators", models.TextField(blank=True)),
                ("barred_reviewers", models.TextField(blank=True)),
                ("key", models.CharField(max_length=200)),
                ("digest", models.CharField(max_length=64)),
                ("group", models.CharField(blank=True, max_length=200)),
                ("overlap", models.PositiveSmallIntegerField()),
                ("is_example", models.BooleanField(default=False)),
                ("is_audited", models.BooleanField(default=False)),
                ("round", models.PositiveSmallIntegerField(default=1)),
                ("asked", annotate.models.columns.JsonText(default=list)),
                ("has_vacated_seat", models.BooleanField(default=False)),
                ("metadata", annotate.models.columns.JsonText(default=dict)),
                ("text", models.TextField()),
            ],
        ),
        migrations.CreateModel(
            name="ContractVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("schema", models.TextField()),
                ("identities", annotate.models.columns.JsonText()),
                ("asks_gold", models.BooleanField(default=True)),
                ("note", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Attempt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name_hash", models.CharField(db_index=True, max_length=64)),
                ("network", models.CharField(db_index=True, max_length=64)),
                ("made_at", models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Batch",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("documents", "documents"),
                            ("annotations", "annotations"),
                            ("references", "references"),
                            ("outputs", "outputs"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_published", models.BooleanField(default=False)),
                ("is_settled", models.BooleanField(default=False)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Seat",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveSmallIntegerField(null=True)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("held", "Held"),
                            ("answered", "Answered"),
                            ("returned", "Returned"),
                            ("released", "Released"),
                            ("skipped", "Skipped"),
                        ],
                        max_length=16,
                    ),
                ),
                ("touched_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("skip_reason", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name="GivenValue",
            fields=[
                ("digest", models.BigIntegerField(primary_key=True, serialize=False)),
                ("by_annotator", annotate.models.columns.JsonText()),
            ],
        ),
        migrations.CreateModel(
            name="Job",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("language", models.CharField(max_length=8)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("import", "Import"),
                            ("export", "Export"),
                            ("reseat", "Change of overlap"),
                            ("revise", "New version of the contract"),
                            ("audit", "Audit"),
                            ("release", "Release"),
                            ("judge", "Judging"),
                            ("hold_out", "Holding out"),
                            ("extract", "Run of a model"),
                        ],
                        max_length=16,
                    ),
                ),
                ("arguments", annotate.models.columns.JsonText(default=dict)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("queued", "waiting"),
                            ("running", "running"),
                            ("done", "done"),
                            ("failed", "failed"),
                        ],
                        default="queued",
                        max_length=16,
                    ),
                ),
                ("attempt", models.PositiveSmallIntegerField(default=0)),
                ("last_attempt", models.PositiveSmallIntegerField(default=3)),
                ("lease_ends_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "phase",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("reading", "Reading"),
                            ("settling", "Updating gold"),
                            ("judging", "Judging"),
                            ("extracting", "Extracting"),
                            ("writing", "Writing"),
                        ],
                        max_length=16,
                    ),
                ),
                ("done", models.PositiveBigIntegerField(default=0)),
                ("total", models.PositiveBigIntegerField(default=0)),
                ("result", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("annotator", "annotator"),
                            ("reviewer", "reviewer"),
                            ("manager", "manager"),
                        ],
                        max_length=16,
                    ),
                ),
                ("is_active", models.BooleanField(default=True)),
                ("removed_at", models.DateTimeField(null=True)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ModelServer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80, unique=True, verbose_name="name")),
                ("url", models.CharField(max_length=500)),
                ("model", models.CharField(blank=True, max_length=200)),
                (
                    "key_variable",
                    models.CharField(
                        blank=True,
                        max_length=80,
                        validators=[
                            django.core.validators.RegexValidator(
                                "^COTEJO_MODEL_KEY(_[A-Z0-9_]+)?\\Z",
                                "Give the variable's name, not the key. It must start with COTEJO_MODEL_KEY.",
                            )
                        ],
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("slug", models.SlugField(unique=True)),
                ("name", models.CharField(max_length=200)),
                ("overlap", models.PositiveSmallIntegerField(default=2)),
                ("settle_together", models.BooleanField(default=False)),
                ("idle_minutes", models.PositiveIntegerField(default=60)),
                ("reliable_alpha", models.FloatField(default=0.8)),
                ("tentative_alpha", models.FloatField(default=0.667)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("archived_at", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Receipt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=255)),
                ("fingerprint", models.CharField(max_length=64)),
                ("made_id", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Reference",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entries", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("round", models.PositiveSmallIntegerField()),
                ("faults", annotate.models.columns.JsonText(default=list)),
            ],
        ),
        migrations.CreateModel(
            name="Registry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.SlugField(db_index=False)),
                ("columns", annotate.models.columns.JsonText(default=list)),
                ("size", models.PositiveIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="RegistryRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("cells", annotate.models.columns.JsonText()),
            ],
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=50)),
                ("content_hash", models.CharField(blank=True, max_length=64)),
                ("card", annotate.models.columns.JsonText(default=dict)),
                ("card_text", models.TextField(blank=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="ReleaseRow",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")], max_length=8
                    ),
                ),
                ("family", models.CharField(blank=True, max_length=200)),
                ("digest", models.CharField(max_length=64)),
                ("line", annotate.models.columns.JsonText()),
            ],
        ),
        migrations.CreateModel(
            name="Review",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("confirmed", "confirmed"),
                            ("overruled", "overruled"),
                            ("reference_wrong", "reference sent back"),
                        ],
                        max_length=16,
                    ),
                ),
                ("reason", models.TextField(blank=True)),
                ("fidelity", models.BooleanField(null=True)),
                ("fields", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Run",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                (
                    "scope",
                    models.CharField(
                        choices=[
                            ("all", "every document"),
                            ("dev", "the development split"),
                            ("test", "the test split"),
                            ("listed", "only the documents that it lists"),
                        ],
                        default="all",
                        max_length=8,
                    ),
                ),
                ("repair", models.BooleanField(default=False)),
                ("model_name", models.CharField(blank=True, max_length=200)),
                ("is_scripted", models.BooleanField(default=False)),
                ("output_count", models.BigIntegerField(default=0)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Scoring",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("totals", annotate.models.columns.JsonText()),
                ("unseen_totals", annotate.models.columns.JsonText()),
                ("terms", annotate.models.columns.JsonText()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("is_request", models.BooleanField()),
                ("is_open", models.BooleanField()),
                ("is_lost", models.BooleanField()),
                ("is_unmeasured", models.BooleanField()),
                ("input_tokens", models.PositiveBigIntegerField(null=True)),
                ("output_tokens", models.PositiveBigIntegerField(null=True)),
                ("charged_input", models.PositiveBigIntegerField()),
                ("charged_output", models.PositiveBigIntegerField()),
                ("stored", annotate.models.columns.JsonText()),
            ],
        ),
        migrations.CreateModel(
            name="Token",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                ("secret_hash", models.CharField(max_length=64, unique=True)),
                ("ending", models.CharField(max_length=4)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("last_used_on", models.DateField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Trial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("stop", models.CharField(blank=True, max_length=16)),
                ("seconds", models.FloatField(default=0)),
                ("unread_pages", models.PositiveIntegerField(default=0)),
                ("first_cause", models.CharField(blank=True, max_length=32)),
                ("first_output", models.BinaryField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Variant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("proposed", "to check"),
                            ("confirmed", "confirmed"),
                            ("rejected", "rejected"),
                        ],
                        default="proposed",
                        max_length=16,
                    ),
                ),
                ("checked_at", models.DateTimeField(null=True)),
                ("text", models.TextField()),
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
                ("fields", annotate.models.columns.JsonText(default=dict)),
                ("failed_checks", annotate.models.columns.JsonText(default=list)),
                ("unlabelled", annotate.models.columns.JsonText(default=list)),
                ("value_counts", annotate.models.columns.JsonText(default=dict)),
                ("notes", annotate.models.columns.JsonText(default=list)),
                ("looser", annotate.models.columns.JsonText(default=dict)),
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
                ("fields", annotate.models.columns.JsonText(default=dict)),
                ("failed_checks", annotate.models.columns.JsonText(default=list)),
                ("unlabelled", annotate.models.columns.JsonText(default=list)),
                ("value_counts", annotate.models.columns.JsonText(default=dict)),
                ("notes", annotate.models.columns.JsonText(default=list)),
                ("looser", annotate.models.columns.JsonText(default=dict)),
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
            name="WrongValue",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("field_id", models.CharField(max_length=16)),
                ("value_digest", models.CharField(max_length=32)),
            ],
        ),
        migrations.CreateModel(
            name="AgreementShare",
            fields=[
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotate.document",
                    ),
                ),
                ("sums", annotate.models.columns.JsonText()),
                ("given", annotate.models.columns.JsonText()),
            ],
        ),
        migrations.CreateModel(
            name="AgreementSums",
            fields=[
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotate.contractversion",
                    ),
                ),
                ("sums", annotate.models.columns.JsonText(default=dict)),
            ],
        ),
        migrations.AddField(
            model_name="document",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.contractversion",
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="batch",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.batch"
            ),
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entries", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("round", models.PositiveSmallIntegerField()),
                (
                    "tag",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("slip", "a slip"),
                            ("gap", "a gap in the guidelines"),
                            ("ambiguous", "an ambiguous document"),
                        ],
                        max_length=16,
                    ),
                ),
                ("overturns_agreement", models.BooleanField(null=True)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("settled", "settled it"),
                            ("contract_fault", "ruled that the contract is at fault"),
                            ("sent_back", "sent it back to its annotators"),
                            ("reopened", "said that the reference is wrong"),
                        ],
                        max_length=16,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("is_together", models.BooleanField(default=False)),
                ("last_answer_id", models.BigIntegerField(default=0)),
                ("last_reference_id", models.BigIntegerField(default=0)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotate.document",
                    ),
                ),
                (
                    "predecessor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.decision",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.contractversion",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="annotate.membership",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Disagreement",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("field_id", models.CharField(max_length=16)),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Draft",
            fields=[
                (
                    "seat",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotate.seat",
                    ),
                ),
                ("inputs", annotate.models.columns.JsonText(default=dict)),
                ("revision", models.PositiveIntegerField(default=0)),
                ("writer", models.CharField(blank=True, max_length=16)),
                ("sequence", models.PositiveIntegerField(default=0)),
            ],
        ),
        migrations.AddField(
            model_name="seat",
            name="document",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="seats",
                to="annotate.document",
            ),
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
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
                            ("move", "Move"),
                        ],
                        max_length=16,
                    ),
                ),
                ("subject", models.TextField(blank=True)),
                ("details", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "actor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Gold",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entries", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "source",
                    models.CharField(
                        choices=[
                            ("agreed", "agreed"),
                            ("single", "single answer"),
                            ("adjudicated", "adjudicated"),
                            ("imported", "imported"),
                        ],
                        max_length=16,
                    ),
                ),
                ("digest", models.CharField(max_length=64)),
                (
                    "decision",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.decision",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotate.document",
                    ),
                ),
                (
                    "predecessor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.gold",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.contractversion",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="document",
            name="gold",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotate.gold",
            ),
        ),
        migrations.CreateModel(
            name="Invitation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("token_hash", models.CharField(max_length=64, unique=True)),
                (
                    "role",
                    models.CharField(
                        choices=[
                            ("annotator", "annotator"),
                            ("reviewer", "reviewer"),
                            ("manager", "manager"),
                        ],
                        max_length=16,
                    ),
                ),
                ("expires_at", models.DateTimeField()),
                (
                    "created_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "used_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="job",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="batches",
                to="annotate.job",
            ),
        ),
        migrations.AddField(
            model_name="seat",
            name="member",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="seats",
                to="annotate.membership",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="requester",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="jobs",
                to="annotate.membership",
            ),
        ),
        migrations.CreateModel(
            name="Exposure",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("round", models.PositiveSmallIntegerField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "document",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.document",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Example",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("field_id", models.CharField(max_length=16)),
                ("explanation", models.TextField()),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "gold",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.gold",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("entries", annotate.models.columns.JsonText(default=dict)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("round", models.PositiveSmallIntegerField()),
                (
                    "kind",
                    models.CharField(
                        choices=[("seated", "Seated"), ("imported", "Imported"), ("late", "Late")],
                        max_length=16,
                    ),
                ),
                ("is_blind", models.BooleanField()),
                ("note", models.TextField(blank=True)),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="%(class)ss",
                        to="annotate.document",
                    ),
                ),
                (
                    "predecessor",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.answer",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.contractversion",
                    ),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.batch",
                    ),
                ),
                (
                    "author",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to="annotate.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Opening",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "document",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="first_opening",
                        to="annotate.document",
                    ),
                ),
                (
                    "member",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.membership",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Original",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                ("kind", models.CharField(max_length=8)),
                ("digest", models.CharField(db_index=True, max_length=64)),
                ("sizes", annotate.models.columns.JsonText(default=list)),
                ("scanned_pages", models.PositiveSmallIntegerField(default=0)),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.batch",
                    ),
                ),
                (
                    "document",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="originals",
                        to="annotate.document",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Output",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.CharField(max_length=200)),
                ("raw", models.BinaryField(null=True)),
                ("details", annotate.models.columns.JsonText(default=dict)),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Pilot",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField()),
                ("is_open", models.BooleanField(default=True)),
                ("created_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.contractversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="DocumentCount",
            fields=[
                ("family", models.CharField(blank=True, max_length=200)),
                (
                    "split",
                    models.CharField(
                        choices=[("dev", "development"), ("test", "test")],
                        default="dev",
                        max_length=8,
                    ),
                ),
                (
                    "stage",
                    models.CharField(
                        choices=[
                            ("annotating", "waiting for answers"),
                            ("disputed", "for the reviewer"),
                            ("returned", "sent back"),
                            ("contract_fault", "contract at fault"),
                            ("gold", "gold"),
                        ],
                        default="annotating",
                        max_length=16,
                    ),
                ),
                ("open_seats", models.PositiveSmallIntegerField()),
                ("has_answers", models.BooleanField(default=False)),
                ("barred_annotators", models.TextField(blank=True)),
                ("barred_reviewers", models.TextField(blank=True)),
                ("key", models.CharField(max_length=32, primary_key=True, serialize=False)),
                ("amount", models.BigIntegerField()),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.contractversion",
                    ),
                ),
                (
                    "pilot",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.pilot",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="document",
            name="pilot",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="documents",
                to="annotate.pilot",
            ),
        ),
        migrations.CreateModel(
            name="Plan",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("server", models.CharField(blank=True, max_length=80)),
                ("stored_settings", annotate.models.columns.JsonText()),
                ("stored_policy", annotate.models.columns.JsonText()),
                ("coverage", annotate.models.columns.JsonText()),
                ("registry_names", annotate.models.columns.JsonText(default=list)),
                ("examples", annotate.models.columns.JsonText(default=list)),
                ("try_of", models.CharField(blank=True, max_length=200)),
                ("erased_input", models.PositiveBigIntegerField(default=0)),
                ("erased_output", models.PositiveBigIntegerField(default=0)),
                ("is_listed", models.BooleanField(default=False)),
                ("is_cancelled", models.BooleanField(default=False)),
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="annotate.batch",
                    ),
                ),
                (
                    "job",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.job",
                    ),
                ),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="annotate.contractversion",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "project",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="annotate.project",
                    ),
                ),
                ("schema", models.TextField()),
                ("origins", annotate.models.columns.JsonText(default=dict)),
            ],
        ),
        migrations.AddConstraint(
            model_name="project",
            constraint=models.CheckConstraint(
                condition=models.Q(("overlap__range", (1, 5))), name="overlap_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="project",
            constraint=models.CheckConstraint(
                condition=models.Q(("tentative_alpha__lte", models.F("reliable_alpha"))),
                name="thresholds_in_order",
                violation_error_message="The ill-defined alpha cannot be above the reliable one.",
            ),
        ),
        migrations.AddField(
            model_name="pilot",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="pilots",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="membership",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="members",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="jobs",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="invitation",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="invitations",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="event",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="events",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="documentcount",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.project"
            ),
        ),
        migrations.AddField(
            model_name="document",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="documents",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="contractversion",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="versions",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batches",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="receipt",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="reference",
            name="batch",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.batch",
            ),
        ),
        migrations.AddField(
            model_name="reference",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="%(class)ss",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="reference",
            name="predecessor",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.reference",
            ),
        ),
        migrations.AddField(
            model_name="reference",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.contractversion",
            ),
        ),
        migrations.AddField(
            model_name="gold",
            name="reference",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.reference",
            ),
        ),
        migrations.AddField(
            model_name="registry",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="registries",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="registries",
            field=models.ManyToManyField(related_name="plans", to="annotate.registry"),
        ),
        migrations.AddField(
            model_name="registryrow",
            name="registry",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rows",
                to="annotate.registry",
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="job",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotate.job"
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.project"
            ),
        ),
        migrations.AddField(
            model_name="release",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.contractversion",
            ),
        ),
        migrations.AddField(
            model_name="releaserow",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="releaserow",
            name="gold",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotate.gold"
            ),
        ),
        migrations.AddField(
            model_name="releaserow",
            name="release",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="rows",
                to="annotate.release",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="author",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="reviews",
                to="annotate.membership",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="gold",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="+", to="annotate.gold"
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="output",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.output",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="predecessor",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.review",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="runs",
                to="annotate.project",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="release",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="runs",
                to="annotate.release",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="version",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.contractversion",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="reviews",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="plan",
            name="run",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="plan", to="annotate.run"
            ),
        ),
        migrations.AddField(
            model_name="opening",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="batches",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="scoring",
            name="member",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.membership",
            ),
        ),
        migrations.AddField(
            model_name="scoring",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT,
                related_name="scorings",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="step",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="steps", to="annotate.run"
            ),
        ),
        migrations.AddField(
            model_name="token",
            name="user",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tokens",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="document",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="trials",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="step",
            name="trial",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="steps",
                to="annotate.trial",
            ),
        ),
        migrations.AddField(
            model_name="variant",
            name="checked_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.membership",
            ),
        ),
        migrations.AddField(
            model_name="variant",
            name="document",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="variants",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="variant",
            name="gold",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.gold",
            ),
        ),
        migrations.AddField(
            model_name="trial",
            name="variant",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.variant",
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
            model_name="verdictcount",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="annotate.run"
            ),
        ),
        migrations.AddField(
            model_name="wrongvalue",
            name="document",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.document",
            ),
        ),
        migrations.AddField(
            model_name="wrongvalue",
            name="run",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="annotate.run",
            ),
        ),
        migrations.AddField(
            model_name="agreementshare",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="annotate.contractversion",
            ),
        ),
        migrations.AddConstraint(
            model_name="disagreement",
            constraint=models.UniqueConstraint(
                fields=("document", "field_id"), name="one_row_per_field"
            ),
        ),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(fields=["member", "document"], name="seats_by_member"),
        ),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(fields=["member", "state"], name="seats_by_state"),
        ),
        migrations.AddIndex(
            model_name="seat",
            index=models.Index(fields=["member", "id"], name="seats_in_order"),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(
                fields=("document", "position"), name="one_person_per_seat"
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.UniqueConstraint(
                fields=("document", "member"), name="one_seat_per_person"
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.CheckConstraint(
                condition=models.Q(("position__lt", 5)), name="seat_in_range"
            ),
        ),
        migrations.AddConstraint(
            model_name="seat",
            constraint=models.CheckConstraint(
                condition=models.Q(("position", None), ("state", "held"), _negated=True),
                name="held_seat_has_position",
            ),
        ),
        migrations.AddConstraint(
            model_name="exposure",
            constraint=models.UniqueConstraint(
                fields=("document", "round", "member"), name="seen_once"
            ),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["author", "document"], name="answers_by_author"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["author", "id"], name="answers_in_order"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["author", "kind", "created_at"], name="answers_by_time"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["batch", "document"], name="answers_by_batch"),
        ),
        migrations.AddConstraint(
            model_name="output",
            constraint=models.UniqueConstraint(fields=("batch", "key"), name="one_output_per_id"),
        ),
        migrations.AddConstraint(
            model_name="pilot",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_open", True)), fields=("project",), name="one_open_pilot"
            ),
        ),
        migrations.AddConstraint(
            model_name="membership",
            constraint=models.UniqueConstraint(fields=("project", "user"), name="one_role_each"),
        ),
        migrations.AddIndex(
            model_name="job",
            index=models.Index(fields=["state", "lease_ends_at"], name="jobs_to_sweep"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["project", "id"], name="documents_in_order"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["project", "digest"], name="documents_by_text"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(fields=["project", "stage", "id"], name="documents_by_stage"),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("split", "test")),
                fields=["project", "group"],
                name="held_out_by_group",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("has_vacated_seat", True)),
                fields=["project", "stage", "id"],
                name="documents_with_vacated_seats",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("pilot__isnull", False)),
                fields=["project", "pilot", "stage", "id"],
                name="documents_by_pilot",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("gold__isnull", False)),
                fields=["gold"],
                name="documents_by_gold",
            ),
        ),
        migrations.AddConstraint(
            model_name="document",
            constraint=models.UniqueConstraint(
                fields=("project", "key", "batch"), name="one_document_per_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="contractversion",
            constraint=models.UniqueConstraint(fields=("project", "number"), name="one_per_number"),
        ),
        migrations.AddConstraint(
            model_name="receipt",
            constraint=models.UniqueConstraint(fields=("user", "key"), name="one_receipt_per_key"),
        ),
        migrations.AddIndex(
            model_name="reference",
            index=models.Index(fields=["batch", "document"], name="references_by_batch"),
        ),
        migrations.AddConstraint(
            model_name="registry",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_registry"),
        ),
        migrations.AddConstraint(
            model_name="registryrow",
            constraint=models.UniqueConstraint(fields=("registry", "key"), name="one_row_per_key"),
        ),
        migrations.AddConstraint(
            model_name="release",
            constraint=models.UniqueConstraint(
                condition=models.Q(("content_hash", ""), _negated=True),
                fields=("project", "name"),
                name="one_release_per_name",
            ),
        ),
        migrations.AddConstraint(
            model_name="releaserow",
            constraint=models.UniqueConstraint(
                fields=("release", "document"), name="released_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="run",
            constraint=models.UniqueConstraint(fields=("project", "name"), name="one_run_per_name"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["run", "document"], name="reviews_by_run"),
        ),
        migrations.AddConstraint(
            model_name="token",
            constraint=models.UniqueConstraint(fields=("user", "name"), name="one_token_per_name"),
        ),
        migrations.AddConstraint(
            model_name="step",
            constraint=models.UniqueConstraint(fields=("trial", "number"), name="one_step_each"),
        ),
        migrations.AddIndex(
            model_name="variant",
            index=models.Index(fields=["key"], name="variants_by_key"),
        ),
        migrations.AddConstraint(
            model_name="variant",
            constraint=models.UniqueConstraint(
                fields=("document", "key"), name="one_variant_per_id"
            ),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(fields=["run", "document"], name="trials_by_document"),
        ),
        migrations.AddIndex(
            model_name="trial",
            index=models.Index(fields=["run", "stop", "id"], name="trials_in_order"),
        ),
        migrations.AddConstraint(
            model_name="trial",
            constraint=models.UniqueConstraint(fields=("run", "key"), name="one_trial_per_id"),
        ),
        migrations.AddConstraint(
            model_name="verdict",
            constraint=models.UniqueConstraint(fields=("run", "document"), name="one_verdict_each"),
        ),
        migrations.AddConstraint(
            model_name="wrongvalue",
            constraint=models.UniqueConstraint(
                fields=("document", "run", "field_id"), name="wrong_once"
            ),
        ),
    ]
