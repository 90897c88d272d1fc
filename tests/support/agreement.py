"""Agreement among answers that are given as entries."""

from extraction.agreement.measuring import measure_in_clusters
from extraction.agreement.status import Thresholds


def agreement_among(contract, documents):
    """Each document is its answers, by annotator. No two are related."""
    return measure_in_clusters(contract, ((answers, None) for answers in documents), Thresholds())
