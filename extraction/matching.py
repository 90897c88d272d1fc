"""The assignment problem, by the Hungarian method. SciPy would double the install."""

from math import inf


def best_matching(scores: list[list[int]]) -> dict[int, int]:
    """Rows to columns, for the highest total score. A pair that scores 0 is no pair."""
    if not scores or not scores[0]:
        return {}
    if len(scores) > len(scores[0]):
        flipped = best_matching([list(column) for column in zip(*scores, strict=True)])
        return {row: column for column, row in flipped.items()}
    search = _Search(scores)
    for row in range(len(scores)):
        search.place(row)
    return {row: column for column, row in search.holders.items() if scores[row][column]}


class _Search:
    def __init__(self, scores: list[list[int]]) -> None:
        self.scores = scores
        self.holders: dict[int, int] = {}
        self.row_prices = [float(max(row)) for row in scores]
        self.column_prices = [0.0] * len(scores[0])

    def place(self, new_row: int) -> None:
        """Give a row a column, moving others along the cheapest chain that ends at a free one."""
        costs = dict.fromkeys(range(len(self.column_prices)), inf)
        came_from: dict[int, int | None] = {}
        reached: dict[int, float] = {}
        row, column, cost = new_row, None, 0.0
        while True:
            for other in costs:
                slack = self.row_prices[row] + self.column_prices[other] - self.scores[row][other]
                if cost + slack < costs[other]:
                    costs[other], came_from[other] = cost + slack, column
            column = min(costs, key=lambda other: (costs[other], other in self.holders))
            cost = costs.pop(column)
            if column not in self.holders:
                break
            reached[column] = cost
            row = self.holders[column]
        self.row_prices[new_row] -= cost
        for other, cost_there in reached.items():
            self.row_prices[self.holders[other]] -= cost - cost_there
            self.column_prices[other] += cost - cost_there
        while column is not None:
            previous = came_from[column]
            self.holders[column] = new_row if previous is None else self.holders[previous]
            column = previous
