from itertools import product

from annotate.domain.agreement.shares import shares_of
from annotate.domain.documents import records
from tests.support import cast

CONTRACT = {
    "type": "object",
    "properties": {
        "price": {"type": ["string", "null"], "x-compare": "amount"},
        "country": {"type": "string", "default": "Peru"},
        "tags": {"type": "array", "items": {"type": "string"}},
    },
}


def test_a_share_is_the_same_whatever_is_counted_with_it(db):
    project = cast.new_project(CONTRACT)
    answers = [
        {"price": price} | country | tags
        for price, country, tags in product(
            ["$5", "5", "€7", None], [{}, {"country": "Chile"}], [{}, {"tags": ["a"]}]
        )
    ]
    pairs = [*zip(answers, answers, strict=True), *zip(answers, answers[::-1], strict=True)] * 2
    documents = [{"id": f"d{n}", "text": f"{n % 5}", "group": "g" * (n % 2)} for n in range(64)]
    lines = [
        {"id": f"d{number}", "annotator": name, "answer": answer}
        for number, pair in enumerate(pairs)
        for name, answer in zip(["John Doe", f"Jane Doe {number % 3 // 2}"], pair, strict=True)
    ]
    cast.upload(project, "documents", documents)
    cast.upload(project, "annotations", lines)
    loaded = records.load(project, list(project.documents.all()))

    assert list(shares_of(loaded)) == [next(shares_of([record])) for record in loaded]
