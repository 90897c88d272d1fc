from extraction import Contract
from extraction.answers import Entry, State, as_answer, consensus, violations
from tests.support.contracts import NUMBER, TEXT, contract_of, field_of, list_of, object_of


def gold(field, *values, document=""):
    entry = consensus(field, [Entry.of(value) for value in values], document)
    return entry and entry.value


def test_gold_takes_the_main_name_then_the_documents_spelling_then_the_earliest():
    city = field_of(TEXT | {"x-aliases": {"Marseille": ["Marsella"]}})

    assert gold(city, "Marsella", "marsella", document="En Marsella") == "Marseille"
    assert gold(city, "lyon", "Lyon", document="En Lyon") == "Lyon"
    assert gold(city, "lyon", "LYON", document="En Lyon") == "lyon"


def test_answers_equal_only_by_a_tolerance_are_not_gold():
    assert gold(field_of(NUMBER | {"x-tolerance": 1}), 1, 2) is None


def test_two_ambiguous_marks_do_not_agree():
    assert consensus(field_of(TEXT), [Entry(State.AMBIGUOUS)] * 2, "") is None


def test_absence_is_written_in_the_way_that_the_contract_allows():
    schema = object_of(a={"type": ["string", "null"]}, b=list_of(TEXT), c=TEXT)
    contract = Contract.from_schema(schema | {"required": ["a", "b"]})

    assert as_answer(contract, dict.fromkeys("abc", Entry.of(None))) == {"a": None, "b": []}


def test_an_unscored_field_inside_a_list_need_not_be_answered():
    row = object_of(name=TEXT, why=TEXT | {"x-score": False}) | {"required": ["name", "why"]}

    found = violations(contract_of(rows=list_of(row)), {"rows": Entry.of([{}])})

    assert [violation.path for violation in found] == ["rows[0].name"]


def test_a_field_named_by_a_number_is_validated():
    found = violations(contract_of(**{"2026": NUMBER}), {"2026": Entry.of("many")})

    assert [violation.path for violation in found] == ["2026"]
