from itertools import chain, combinations, product
from random import Random
from statistics import mean

import krippendorff
import pytest
from sklearn.metrics import cohen_kappa_score

from extraction.answers import Entry, State
from extraction.equality import equal
from tests.support.agreement import agreement_among
from tests.support.contracts import NUMBER, TEXT, contract_of, list_of, object_of

ABSENT, MARKED = 0, 1
SEEDS = pytest.mark.parametrize("seed", range(15))


def codes(random, annotators, missing):
    """A code for each document and annotator; None where that person did not answer."""
    options = range(random.randint(3, 9))
    weights = [random.random() + 0.1 for _ in options]
    care = random.random()

    def answer(truth):
        if random.random() < missing:
            return None
        return truth if random.random() < care else random.choices(options, weights)[0]

    truths = random.choices(options, weights, k=random.randint(20, 60))
    return [[answer(truth) for _ in range(annotators)] for truth in truths]


def measured(table):
    def entry(code, who):
        if code == MARKED:
            return Entry(State.AMBIGUOUS)
        return Entry.of(None if code == ABSENT else f"{'City' if who % 2 else 'CITY'} {code}")

    documents = (
        {str(who): {"city": entry(code, who)} for who, code in enumerate(unit) if code is not None}
        for unit in table
    )
    return agreement_among(contract_of(city=TEXT), documents).fields[0]


def by_annotator(table):
    """As the oracles want it: NaN for no answer, and a code of its own for each mark."""
    fresh = iter(range(100, 10_000))
    return [
        [float("nan") if code is None else next(fresh) if code == MARKED else code for code in row]
        for row in zip(*table, strict=True)
    ]


def oracle_alpha(data):
    return pytest.approx(krippendorff.alpha(data, level_of_measurement="nominal"), abs=1e-9)


@SEEDS
@pytest.mark.parametrize("annotators", [2, 3, 4, 5])
def test_alpha_is_that_of_the_krippendorff_package(seed, annotators):
    table = codes(Random(f"{seed} {annotators}"), annotators, missing=0.25)

    assert measured(table).figures.alpha == oracle_alpha(by_annotator(table))


@SEEDS
@pytest.mark.parametrize("missing", [0, 0.2])
def test_kappa_is_that_of_scikit_learn(seed, missing):
    table = codes(Random(seed), 2, missing)

    expected = cohen_kappa_score(*by_annotator([unit for unit in table if None not in unit]))
    assert measured(table).kappa == pytest.approx(expected, abs=1e-9)


@SEEDS
@pytest.mark.parametrize("annotators", [2, 4])
def test_a_shuffled_list_gives_the_alpha_of_its_items(seed, annotators):
    random = Random(seed)
    table = codes(random, annotators, missing=0)

    def items(who, start):
        lines = list(enumerate(table[start : start + 4]))
        random.shuffle(lines)
        return Entry.of([{"name": f"{n}", "code": n, "price": unit[who]} for n, unit in lines])

    contract = contract_of(items=list_of(object_of(name=TEXT, code=NUMBER, price=NUMBER)))
    documents = (
        {str(who): {"items": items(who, start)} for who in range(annotators)}
        for start in range(0, len(table), 4)
    )
    price = agreement_among(contract, documents).fields[2]

    columns = list(zip(*table, strict=True))
    assert price.figures.alpha == oracle_alpha(columns)
    assert price.kappa == (pytest.approx(cohen_kappa_score(*columns)) if annotators == 2 else None)


@pytest.mark.parametrize(
    ("compare", "spellings"),
    [
        ("loose", ["55,57", "55, 57", "55 57", "No. 5", "no 5", None]),
        ("amount", ["$5", "5.00", "€5", "USD 5", "6", None]),
    ],
)
def test_chance_takes_the_same_pairs_for_equal_as_the_comparison(compare, spellings):
    contract, random = contract_of(v=TEXT | {"x-compare": compare}), Random(1)
    table = [random.choices(spellings, k=2) for _ in range(30)]
    documents = (
        {who: {"v": Entry.of(v)} for who, v in zip("ab", row, strict=True)} for row in table
    )

    [row] = agreement_among(contract, documents).fields

    def share_equal(pairs):
        return mean(equal(contract.fields[0], *pair) for pair in pairs)

    observed, by_chance = share_equal(table), share_equal(combinations(chain(*table), 2))
    across = share_equal(product(*zip(*table, strict=True)))
    assert row.figures.alpha == pytest.approx((observed - by_chance) / (1 - by_chance))
    assert row.kappa == pytest.approx((observed - across) / (1 - across))
