title: Shop receipts
description: Give each value the way the receipt prints it, and mark what it lacks as absent.
x-locale: en-GB
type: object
properties:
  company:
    type: [string, "null"]
    title: Company
    description: The seller, not the customer or the card's bank.
    x-compare: loose
  date:
    type: [string, "null"]
    title: Date
    description: When the sale was made.
    x-compare: date
  address:
    type: [string, "null"]
    title: Address
    description: Where the shop is, without its telephone number.
    x-compare: loose
  total:
    type: [string, "null"]
    title: Total
    description: What the customer owed in the end, not the cash handed over.
    x-compare: amount
required: [company, date, address, total]
additionalProperties: false
