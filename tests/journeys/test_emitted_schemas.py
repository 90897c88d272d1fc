"""Projects whose contracts come straight from Pydantic."""

from decimal import Decimal

from annotate.models import Role
from tests.journeys.people import Person
from tests.support import cast

RECEIPT = "Paid in cash by John Doe. Change 1.50. VAT 2.10, duty 0.40. Lines 3 to 4."


def test_a_union_a_map_and_a_tuple_are_answered_settled_and_judged(visit):
    project = cast.new_project("pydantic-union")
    manager = cast.join(project, "Mary Major", Role.MANAGER)
    cast.add_documents(project, RECEIPT)
    for name, change, vat in ("John Doe", "1.50", "2.10"), ("Jane Roe", "1,5", "0.40"):
        person = Person(visit(cast.join(project, name)))
        person.go("Annotate")
        person.choose("Kind", "cash")
        person.write("Change", change)
        person.field("Taxes").get_by_label("key").first.fill("vat")
        person.field("Taxes").get_by_label("value").first.fill(vat)
        person.field("People").get_by_role("checkbox", name="Absent").check()
        person.write("1", "3")
        person.write("2", "4")
        person.press("Submit")
        person.sees("Nothing is left for you to answer")

    mary = Person(visit(manager))
    mary.go("Agreement")
    mary.sees("Disagreed on 1 of 1")
    mary.go("Adjudicate")
    mary.choose("Taxes", "settle it part by part")
    mary.field("Taxes").get_by_role("cell").get_by_role("radio", name="2.10").check()
    mary.press("Settle")
    mary.sees("d1 is gold.")
    gold = cast.gold_of(project.documents.get())
    assert gold["pay"] == {"kind": "cash", "change": Decimal("1.5")}
    assert (gold["taxes"], gold["span"]) == ({"vat": Decimal("2.10")}, [3, 4])

    output = gold | {"people": {}, "span": [3, 5], "taxes": {"vat": "2.1"}, "why": "It says so."}
    cast.upload(project, "outputs", [{"id": "d1", "output": output}], run="first")
    mary.go("Runs")
    mary.follow("first")
    mary.sees("80% of values", "Those keys are not scored.")
