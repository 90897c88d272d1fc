"""A set of whole numbers that lie close together, such as a file's lines."""

_BLOCK = 4096


class NumberSet:
    """Stores one bit for each number, so a million take little memory."""

    def __init__(self) -> None:
        self._blocks: dict[int, int] = {}
        self._count = 0

    def add(self, number: int) -> None:
        self._count += number not in self
        block, bit = divmod(number, _BLOCK)
        self._blocks[block] = self._blocks.get(block, 0) | 1 << bit

    def __contains__(self, number: int) -> bool:
        block, bit = divmod(number, _BLOCK)
        return bool(self._blocks.get(block, 0) >> bit & 1)

    def __len__(self) -> int:
        return self._count
