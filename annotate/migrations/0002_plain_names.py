from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("annotate", "0001_initial")]

    operations = [
        migrations.RenameModel("Draft", "AnswerDraft"),
        migrations.RenameModel("Proposal", "ContractDraft"),
        migrations.RenameModel("Receipt", "IdempotencyKey"),
        migrations.RenameField("batch", "is_settled", "is_applied"),
        migrations.RenameField("document", "barred_annotators", "excluded_annotators"),
        migrations.RenameField("document", "barred_reviewers", "excluded_reviewers"),
        migrations.RenameField("documentcount", "barred_annotators", "excluded_annotators"),
        migrations.RenameField("documentcount", "barred_reviewers", "excluded_reviewers"),
        # Both are derived, and to make them anew is quicker than to alter them.
        migrations.DeleteModel("Verdict"),
        migrations.DeleteModel("VerdictCount"),
    ]
