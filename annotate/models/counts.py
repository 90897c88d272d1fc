"""Running counts, so that no page has to read every document. `domain.counts` keeps them."""

from django.db import models

from annotate.models.annotation import Pilot
from annotate.models.columns import JsonText
from annotate.models.documents import Document, DocumentState
from annotate.models.projects import ContractVersion, Project
from annotate.models.runs import Result, Run


class Count(models.Model):
    """How many rows have these columns. They keep their names, so one filter serves both tables."""

    # A digest of the columns, which are too long and too often null to be an index themselves.
    key = models.CharField(max_length=32, primary_key=True)
    amount = models.BigIntegerField()

    class Meta:
        abstract = True


class DocumentCount(Count, DocumentState):
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    version = models.ForeignKey(ContractVersion, models.PROTECT, related_name="+", db_index=False)
    pilot = models.ForeignKey(Pilot, models.PROTECT, null=True, related_name="+", db_index=False)


class VerdictCount(Count, Result):
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")


class VerdictSum(models.Model):
    """One entry of `RunReport.sums`, over the verdicts that the run shows."""

    # A digest of the run, the figure and the name, which can be too long for an index.
    key = models.CharField(max_length=32, primary_key=True)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    figure = models.CharField(max_length=32)
    name = JsonText()
    terms = JsonText()


class GroupTotal(models.Model):
    """The verdicts that a run shows on one group of documents, added up. See `verdicts.groups`."""

    # A digest of the run, the version that they were judged by, and the group.
    key = models.CharField(max_length=32, primary_key=True)
    run = models.ForeignKey(Run, models.CASCADE, related_name="+")
    total = JsonText()


class AgreementSums(models.Model):
    """The shares of all the documents that are at this version, added up."""

    version = models.OneToOneField(
        ContractVersion, models.PROTECT, primary_key=True, related_name="+"
    )
    # See `extraction.agreement.measuring.Tallies.sums`.
    sums = JsonText(default=dict)
    # Documents take their shares along to the next version. See `figures.keep_final_sums`.
    final = JsonText(default=dict)


class AgreementShare(models.Model):
    """What one document has put into the sums and the given values, so that it can be taken out."""

    document = models.OneToOneField(Document, models.CASCADE, primary_key=True, related_name="+")
    version = models.ForeignKey(ContractVersion, models.PROTECT, related_name="+", db_index=False)
    sums = JsonText()
    # For each value: its digest, the tally that it belongs to, and who gave it how often.
    given = JsonText()


class GivenValue(models.Model):
    """How often each annotator gave one value for one field, which chance agreement depends on."""

    digest = models.BigIntegerField(primary_key=True)
    # See `extraction.agreement.chance.counted_as`.
    by_annotator = JsonText()
