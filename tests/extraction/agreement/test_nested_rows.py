from itertools import permutations

from extraction.agreement.patterns import Case, explain
from extraction.answers import Entry, State
from extraction.revisions.remedies import remedies_at
from extraction.statistics import Rate
from tests.support.agreement import agreement_among
from tests.support.contracts import NUMBER, TEXT, contract_of, list_of, object_of

BUYER = object_of(name=TEXT, city=TEXT)
ITEMS = list_of(object_of(name=TEXT, price=NUMBER))
TAGS = list_of(TEXT)


def report_of(schema, *documents):
    """Each document is what each annotator said of the one field, `x`."""
    answers = (
        {str(n): {"x": v if isinstance(v, Entry) else Entry.of(v)} for n, v in enumerate(said)}
        for said in documents
    )
    return agreement_among(contract_of(x=schema), answers)


def rows(schema, *documents):
    return {row.path: row for row in report_of(schema, *documents).fields}


def items(**prices):
    return [{"name": name, "price": price} for name, price in prices.items()]


def test_every_scored_field_without_parts_has_a_row():
    buyer = object_of(name=TEXT | {"title": "Name"}, secret=TEXT | {"x-score": False})
    contract = contract_of(total=NUMBER, buyer=buyer, items=ITEMS, tags=TAGS)

    report = agreement_among(contract, [])

    assert [(row.path, row.name, row.label, row.status) for row in report.fields] == [
        ("total", "total", "total", None),
        ("buyer.name", "buyer", "buyer › Name", None),
        ("items[].name", "items", "items › name", None),
        ("items[].price", "items", "items › price", None),
        ("tags[]", "tags", "tags", None),
    ]


def test_an_absent_object_is_absent_in_each_of_its_rows():
    name, city = rows(BUYER, ({"name": "ACME"}, None)).values()

    assert (name.disputed_presence, city.disputed) == (1, 0)
    assert (name.whole_list, name.item_f1) == (None, None)


def test_items_are_the_units_and_documents_are_n():
    name, price = rows(
        ITEMS,
        (items(nut=1, bolt=2, nail=3), items(bolt=2, nut=9)),
        (items(nut=1), items(nut=1)),
        ([], []),
    ).values()

    assert (price.n, price.disputed, price.whole_list) == (3, 1, Rate(2, 3))
    assert (name.agreed_items, price.agreed_items) == (Rate(3, 4), Rate(2, 4))
    assert (price.figures.observed_disagreement, price.figures.value_disagreement) == (2 / 5, 2 / 4)
    assert price.to_dict()["matched_items"] == {"passed": 4, "of": 7}
    assert price.item_f1 == 4 / 7


def test_plain_items_pair_only_with_equal_ones_and_repeats_count():
    [tags] = rows(TAGS, (["a", "a", "b"], ["c", "A"])).values()

    assert (tags.agreed_items, tags.matched_items) == (Rate(1, 4), Rate(2, 5))


def test_an_ordered_list_pairs_by_position():
    [stops] = rows(TAGS | {"x-ordered": True}, (["a", "b", "c"], ["b", "a", "c"])).values()

    assert (stops.agreed_items, stops.disputed_value) == (Rate(1, 3), 1)


def test_three_lists_pair_the_same_way_whoever_answered_first():
    lists = items(nut=1), items(bolt=2), items(bolt=2, nut=1)

    found = [rows(ITEMS, said)["x[].price"] for said in permutations(lists)]

    assert all(row == found[0] for row in found)
    assert (found[0].agreed_items, found[0].matched_items) == (Rate(0, 2), Rate(4, 8))
    assert found[0].figures.observed_disagreement == 2 / 3


def test_a_list_within_a_list_is_paired_within_its_item():
    nut, bolt = {"name": "nut", "tags": ["a", "b"]}, {"name": "bolt", "tags": ["c"]}
    schema = list_of(object_of(name=TEXT, tags=TAGS))

    tags = rows(schema, ([nut, bolt], [bolt, nut | {"tags": ["a"]}]))["x[].tags[]"]

    assert (tags.agreed_items, tags.item_f1, tags.whole_list) == (Rate(2, 3), 4 / 5, Rate(0, 1))


def test_a_mark_applies_to_every_row_and_counts_once_for_a_document():
    mark = Entry(State.AMBIGUOUS)

    found = rows(ITEMS, (mark, items(nut=1, bolt=2)), (mark, mark), (mark, [])).values()

    assert [(row.marked, row.disputed, row.status) for row in found] == [(3, 3, "ill_defined")] * 2
    assert {(row.whole_list, row.item_f1) for row in found} == {(Rate(0, 3), None)}


def test_one_slip_in_each_long_list_does_not_flag_the_task():
    def document(n):
        prices = {f"part {n} {i}": 100 * n + i for i in range(25)}
        return items(**prices), items(**prices | {f"part {n} 0": -1})

    report = report_of(ITEMS, *map(document, range(30)))

    price = report.fields[1]
    assert (report.status, price.whole_list) == ("reliable", Rate(0, 30))
    assert price.reason.startswith("Across 30 documents, annotators disagreed on 30 of the 750 ")


def test_one_ill_defined_column_flags_the_task():
    documents = [(items(**{f"p{n}": n}), items(**{f"p{n}": n + 100})) for n in range(30)]

    report = report_of(ITEMS, *documents)

    assert [row.status for row in report.fields] == ["reliable", "ill_defined"]
    assert report.status == "ill_defined"


def test_a_union_and_a_tuple_have_a_row_for_each_part():
    union = {"anyOf": [object_of(kind={"const": "card"}, holder=TEXT), object_of(change=NUMBER)]}
    pair = {"type": "array", "prefixItems": [TEXT, NUMBER]}
    card = {"kind": "card", "holder": "John Doe"}

    found = rows(union, (card, card | {"holder": "Jane Doe"}), (None, {"change": 1}))
    found |= rows(pair, (["a", 1], ["A", 2]))

    assert {row.label: (row.disputed_value, row.disputed_presence) for row in found.values()} == {
        "x › kind": (0, 0),
        "x › holder": (1, 0),
        "x › change": (0, 1),
        "x › 1": (0, 0),
        "x › 2": (1, 0),
    }
    assert list(found) == ["x.kind", "x.holder", "x.change", "x[0]", "x[1]"]


def test_each_key_of_a_map_is_an_item():
    taxes = {"type": "object", "additionalProperties": NUMBER}

    found = rows(taxes, ({"a": 1, "b": 2, "c": 3}, {"c": 4, "a": 1}), ({}, None))

    assert list(found) == ["x.*"]
    assert (found["x.*"].agreed_items, found["x.*"].whole_list) == (Rate(1, 3), Rate(1, 2))


def test_what_may_be_an_object_or_text_has_one_row():
    assert rows({"anyOf": [BUYER, TEXT]}, ("ACME", {"name": "ACME"}))["x"].disputed_value == 1


def test_a_remedy_for_a_maps_values_is_set_on_the_map():
    contract = contract_of(x={"type": "object", "additionalProperties": TEXT})
    said = {who: {"x": Entry.of({"shop": v})} for who, v in [("1", "A.C.M.E."), ("2", "ACME")]}
    [pattern] = explain(contract, "x.*", [Case("a", "", said)])

    revised = remedies_at(pattern, contract, "x.*")[0].applied_to(contract, "x.*")

    assert agreement_among(revised, [said]).fields[0].disputed == 0


def unlabelled(value, *parts):
    return Entry.of(value).with_unlabelled([tuple(part.split(".")) for part in parts])


def test_someone_who_did_not_label_a_sub_field_is_left_out_of_its_row():
    lyon, lima = ({"name": "ACME", "city": city} for city in ("Lyon", "Lima"))
    not_asked = unlabelled(lyon, "city")

    name, city = rows(
        BUYER,
        (lyon, lyon, not_asked),
        (lyon, lima, unlabelled(None, "city")),
        (lima, not_asked),
        (not_asked, not_asked),
    ).values()

    assert city == rows(BUYER, (lyon, lyon), (lyon, lima))["x.city"]
    assert (name.n, name.disputed) == (4, 1)


def test_lists_are_compared_on_the_columns_that_both_labelled():
    full = items(nut=1, bolt=2)

    name, price = rows(
        ITEMS, (full, unlabelled(full, "price")), (full, unlabelled([], "price"))
    ).values()

    assert (price.n, price.status) == (0, None)
    assert (name.whole_list, name.matched_items) == (Rate(1, 2), Rate(4, 6))


def test_an_unlabelled_list_within_an_object_has_no_units_and_no_pattern():
    schema, order = object_of(name=TEXT, lines=ITEMS), {"name": "ACME", "lines": items(nut=1)}
    said = {"john": {"x": Entry.of(order)}, "jane": {"x": unlabelled(order, "lines")}}

    found = rows(
        schema, (order, unlabelled(order, "lines")), (order, unlabelled(order, "lines.price"))
    )

    assert [row.n for row in found.values()] == [2, 1, 0]
    assert explain(contract_of(x=schema), "x.lines[].name", [Case("d1", "", said)]) == []
