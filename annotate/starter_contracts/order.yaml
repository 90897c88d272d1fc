title: Purchase orders
description: Record who ordered what. Add one row for each line of the order.
x-locale: en-GB
x-checks:
  - name: items_add_up
    assert: abs(sum(items.amount) - total) < 0.01
    message: The items do not add up to the total.
type: object
properties:
  number:
    type: string
    title: Order number
  placed:
    type: [string, "null"]
    title: Date placed
    format: date
  buyer:
    type: object
    title: Buyer
    properties:
      name: {type: string, title: Name}
      city: {type: [string, "null"], title: City}
    required: [name, city]
    additionalProperties: false
  currency:
    title: Currency
    enum: [EUR, GBP, USD, PEN, null]
  items:
    type: array
    title: Items
    items:
      type: object
      properties:
        name: {type: string, title: Item}
        quantity: {type: [integer, "null"], title: Quantity}
        amount: {type: number, title: Amount}
      required: [name, quantity, amount]
      additionalProperties: false
  total:
    type: [number, "null"]
    title: Total
required: [number, placed, buyer, currency, items, total]
additionalProperties: false
