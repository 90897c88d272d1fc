"""Whole answers are counted a field at a time, and must give what their entries give."""

from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from extraction.agreement import measuring
from extraction.agreement.status import Thresholds
from extraction.answers import WholeAnswer, entries_in
from tests.support.contracts import TEXT, contract_of, list_of, object_of, quick

CONTRACT = contract_of(
    anything={},
    price={"type": ["string", "null"], "x-compare": "amount", "default": "5"},
    tags=list_of(TEXT),
    buyer=object_of(name=TEXT),
)
VALUES = st.tuples(
    st.sampled_from([1, True, Decimal("1.0"), "1", "a", "A", None, [1], [True]]),
    st.sampled_from(["$5", "5", "€5", None]),
    st.sampled_from([[], ["a"], ["a", "b"]]),
    st.sampled_from([{}, {"name": "ACME"}]),
)
PEOPLE = st.lists(st.sampled_from("abc"), min_size=1, unique=True)
DOCUMENTS = st.tuples(
    st.dictionaries(st.sampled_from("abc"), VALUES) | st.builds(dict.fromkeys, PEOPLE, VALUES),
    st.sampled_from([None, None, "group"]),
)


@quick
@given(documents=st.lists(DOCUMENTS, min_size=5, max_size=20))
def test_whole_answers_count_as_their_entries_do(monkeypatch, documents):
    monkeypatch.setattr(measuring, "_DOCUMENTS_AT_ONCE", 2)

    def report(form):
        said = (
            ({who: form(WholeAnswer(CONTRACT, values)) for who, values in answers.items()}, cluster)
            for answers, cluster in documents
        )
        return measuring.measure_in_clusters(CONTRACT, said, Thresholds())

    assert report(lambda whole: whole) == report(entries_in)
