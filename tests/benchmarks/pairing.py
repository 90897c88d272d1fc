"""Time the judging of a long table. Run: python -m tests.benchmarks.pairing"""

import json
import random
import time

from extraction import judge
from tests.support.contracts import NUMBER, TEXT, contract_of, list_of, object_of

ROWS = 200
COLUMNS = {
    "default comparisons": object_of(name=TEXT, code=TEXT, quantity=NUMBER, price=NUMBER),
    "fuzzy and a tolerance": object_of(
        name=TEXT,
        code=TEXT | {"x-compare": "fuzzy"},
        quantity=NUMBER,
        price=NUMBER | {"x-tolerance": 0.01},
    ),
}


def main():
    draw = random.Random(0)
    reference = [
        {
            "name": f"Item {number}",
            "code": "".join(draw.choices("abcdefgh", k=16)),
            "quantity": draw.randint(1, 5),
            "price": draw.randint(1, 999) / 10,
        }
        for number in range(ROWS)
    ]
    # Every row is wrong and out of place, so that none pairs by equality.
    rows = [row | {draw.choice(["name", "code"]): "wrong"} for row in reference]
    output = json.dumps({"items": draw.sample(rows, ROWS)})
    for name, row in COLUMNS.items():
        contract, start = contract_of(items=list_of(row)), time.process_time()
        judge(contract, output, {"items": reference}, document="ACME")
        print(f"{ROWS} rows, {name}: {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    main()
