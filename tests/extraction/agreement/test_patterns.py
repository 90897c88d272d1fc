from random import Random

import pytest

from extraction.agreement.patterns import Case, explain, find_field
from extraction.answers import Entry, Span, State
from tests.support.contracts import NUMBER, TEXT, contract_of, list_of, object_of

DOCUMENT = "John Doe of ACME Ltd went from Lyon to Lima, Austria and Australia, for 1.50 or 150."
COLOUR = {"enum": ["red", "green", "blue"]}
ITEMS = list_of(object_of(name=TEXT, price=NUMBER))
PEOPLE = ("ana", "ben", "eva")


def patterns(schema, documents, path="x"):
    def case(number, said):
        said = said if isinstance(said, dict) else dict(zip(PEOPLE, said, strict=False))
        entries = {who: v if isinstance(v, Entry) else Entry.of(v) for who, v in said.items()}
        return Case(f"d{number}", DOCUMENT, {who: {"x": e} for who, e in entries.items()})

    return explain(contract_of(x=schema), path, (case(*each) for each in enumerate(documents)))


def sizes(*arguments):
    return [(pattern.kind, pattern.documents) for pattern in patterns(*arguments)]


def unlisted(text):
    return Entry(State.UNLISTED, note=text)


@pytest.mark.parametrize(
    ("schema", "said", "kind"),
    [
        (TEXT, ("Lyon", "Lima"), "several_values"),
        (TEXT, ("Austria", "Australia"), "several_values"),
        (TEXT, ("1.50", "150"), "several_values"),
        (TEXT, (Entry(State.AMBIGUOUS), None), "several_values"),
        (TEXT, ("Lyon", None), "presence"),
        (TEXT, ("Lyon", "Paris"), "other"),
        (TEXT, ("John Doe", "Jane Doe"), "other"),
        (TEXT, ("1/11/2026", "11/1/2026"), "other"),
        (NUMBER, (150, 105), "other"),
        (COLOUR, ("red", unlisted("pink")), "unlisted"),
        (COLOUR, ("red", "blue"), "confused"),
        ({"type": "boolean"}, (True, False), "confused"),
        ({}, ({"a": 1}, [2]), "other"),
    ],
)
def test_a_dispute_goes_to_one_pattern(schema, said, kind):
    [pattern] = patterns(schema, [said])

    assert (pattern.kind, pattern.documents) == (kind, 1)
    assert pattern.label
    assert pattern.sentence.endswith(".")


@pytest.mark.parametrize(
    ("compare", "said", "looser"),
    [
        ("exact", ("Lyon", "LYON"), "text"),
        ("text", ("Bogotá", "Bogota"), "loose"),
        ("text", ("5 March 2026", "2026-03-05"), "date"),
        ("text", ("4,302.50", "4302.50"), "amount"),
        ("text", ("ACME Corporation", "ACME Corporatian"), "fuzzy"),
        ("text", ("Marseille", "Marsella"), None),
        ("text", ("ACME", "ACME Ltd"), None),
    ],
)
def test_spelling_names_the_comparison_that_would_reconcile_it(compare, said, looser):
    [pattern] = patterns(TEXT | {"x-compare": compare}, [said])

    assert (pattern.kind, pattern.comparison) == ("spelling", looser)


def test_the_commoner_spelling_comes_first_counting_agreed_documents():
    documents = [("León", "Leon"), ("Bogota", "Bogotá"), ("Bogotá", "Bogota"), ("Bogotá", "Bogotá")]

    assert patterns(TEXT, documents)[0].pairs == [("Bogotá", "Bogota", 2), ("Leon", "León", 1)]


def test_patterns_come_largest_first_with_a_few_examples_each():
    documents = [("Lyon", None), ("Lyon", "lyon"), ("Lyon",), *[("Lyon", "Lima")] * 8]

    several, presence = patterns(TEXT, documents)

    assert (several.documents, presence.documents) == (8, 1)
    assert [example.key for example in several.examples] == ["d3", "d4", "d5", "d6", "d7"]
    assert presence.examples[0].said == {"ana": Entry.of("Lyon"), "ben": Entry.of(None)}


def test_open_vocabulary_lists_only_the_commonest_spellings():
    rare = [(f"Café {n}", f"Cafe {n}") for n in range(6000)]

    [pattern] = patterns(TEXT, [*[("León", "Leon")] * 2, *rare])

    assert (pattern.documents, len(pattern.pairs), pattern.pairs[0][2]) == (6002, 20, 2)


def test_unlisted_texts_are_counted_by_document():
    documents = [(unlisted("pink"),) * 2, ("red", unlisted(" pink")), (unlisted(""), "red")]

    assert patterns(COLOUR, documents)[0].texts == [("pink", 2), ("", 1)]


def test_every_confused_pair_is_kept_whichever_way_round():
    documents = [(a, b) for a in range(9) for b in range(9)]

    [pattern] = patterns({"enum": list(range(9))}, documents)

    assert pattern.pairs == [(a, b, 2) for a in range(9) for b in range(a + 1, 9)]


def test_a_lists_example_shows_the_disputed_item_with_its_own_evidence():
    nut, bolt = {"name": "nut", "price": 1}, {"name": "bolt", "price": 150}
    spans = Span(0, 1, (0, "price")), Span(5, 8, (1, "price"))
    said = Entry(State.VALUE, [nut, bolt], evidence=spans), [bolt | {"price": 105}, nut]

    [pattern] = patterns(ITEMS, [said], "x[].price")

    assert pattern.examples[0].said == {
        "ana": Entry(State.VALUE, 150, evidence=(Span(5, 8),)),
        "ben": Entry.of(105),
    }


def test_a_respelt_or_swapped_item_is_not_two_absences():
    towns = ["León", "Lima", "Lyon"], ["Leon"]
    colours = ["red", "green"], ["red", "blue"]

    assert sizes(list_of(TEXT), [towns], "x[]") == [("presence", 1), ("spelling", 1)]
    assert patterns(list_of(COLOUR), [colours], "x[]")[0].pairs == [("blue", "green", 1)]


def test_only_a_rows_path_finds_a_field():
    contract = contract_of(items=ITEMS)

    assert find_field(contract, "items[].price").kind == "number"
    assert (find_field(contract, "items"), explain(contract, "nothing", [])) == (None, [])


AGREED = [("red", "red", "red")] * 30


def test_one_person_who_keeps_differing_takes_those_disputes():
    documents = [
        *AGREED,
        *[("red", "red", "blue"), ("red", "red", None)] * 7,
        ("blue", "red", "red"),
    ]

    person, confused = patterns(COLOUR, documents)

    assert (person.kind, person.annotator, person.documents) == ("one_person", "eva", 14)
    assert [example.key for example in person.examples] == ["d30", "d31", "d32", "d33", "d34"]
    assert person.sentence.startswith("eva is")
    assert (confused.documents, confused.pairs) == (1, [("blue", "red", 1)])


def test_one_person_is_found_when_each_document_has_two_annotators():
    documents = [{"ana": "red", "ben": "red"}] * 20
    documents += [{who: "red", "eva": "blue"} for who in ("ana", "ben")] * 5

    assert [(p.annotator, p.documents) for p in patterns(COLOUR, documents)] == [("eva", 10)]


def test_a_document_with_two_kinds_of_dissent_counts_once():
    ours, hers = ["León", "Lima"], ["Lyon"]
    schema = list_of(TEXT) | {"x-ordered": True}

    assert sizes(schema, [(ours, ours, hers)] * 10, "x[]") == [("one_person", 10)]


@pytest.mark.parametrize(
    "documents",
    [
        pytest.param([("Lyon", "Lima")] * 50, id="a team of two"),
        pytest.param([("Lyon", "Lyon", "Lima")] * 4, id="too few documents"),
        pytest.param([*AGREED, *[("Lyon", "Lyon", Entry(State.AMBIGUOUS))] * 20], id="marks"),
        pytest.param([*AGREED, *[("León", "León", "Leon")] * 20], id="spelling"),
        pytest.param([("Lyon", "Lyon", "Lima"), ("Lima", "Lyon", "Lyon")] * 20, id="shared"),
        pytest.param(
            [{who: "Lyon", "eva": "Lima"} for who in ("ana", "ben")] * 20,
            id="the others never met",
        ),
        pytest.param(
            [{"ana": "Lyon", "ben": "Lyon"}, {"ana": "Lyon", "eva": "Lima"}] * 20,
            id="against one colleague only",
        ),
    ],
)
def test_nobody_is_singled_out_without_evidence(documents):
    assert [pattern.annotator for pattern in patterns(TEXT, documents)] == [None]


@pytest.mark.parametrize("seed", range(20))
def test_the_busiest_of_equally_careful_people_is_not_singled_out(seed):
    random = Random(seed)
    teams = random.choices([("ana", "eva"), ("ben", "eva"), ("ana", "ben")], [9, 9, 2], k=150)
    documents = [{who: "blue" if random.random() < 0.15 else "red" for who in t} for t in teams]

    assert [kind for kind, _documents in sizes(COLOUR, documents)] == ["confused"]
