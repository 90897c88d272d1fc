"""An order with a table of items, and a project of one annotator."""

from decimal import Decimal

from tests.support import cast

ORDER_TEXT = (
    "Order A-17 of 5 September 2026\nACME, Lyon\nPen  2  4.00\nInk  1  5.50\nTotal EUR 9.50"
)
PEN = {"name": "Pen", "quantity": 2, "amount": Decimal("4.00")}
INK = {"name": "Ink", "quantity": 1, "amount": Decimal("5.50")}
ORDER = {
    "number": "A-17",
    "placed": "2026-09-05",
    "buyer": {"name": "ACME", "city": "Lyon"},
    "currency": "EUR",
    "items": [PEN, INK],
    "total": Decimal("9.50"),
}


def alone_with(properties, text="ACME", **keywords):
    schema = {"type": "object", "properties": properties, **keywords}
    project = cast.new_project(schema, slug="other", overlap=1)
    cast.add_documents(project, text)
    return cast.join(project, "John Doe")


def cell_values(screen):
    return screen.field("Items").get_by_role("textbox").evaluate_all("all => all.map(i => i.value)")
