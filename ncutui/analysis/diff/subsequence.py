"""A longest common subsequence that stays quick when items repeat.

`difflib` slows down with the square of the repeats, and an unrolled loop is little else.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

# The table of one exact comparison has a bit for each pair of items, so at most 32 MB.
_MOST_ITEM_PAIRS = 16_384**2

_Items = Sequence[Hashable]


def common_subsequence(old: _Items, new: _Items) -> list[tuple[int, int]]:
    """The index pairs of a common subsequence, in order.

    Sequences too long for one table are cut in two, and the result may then not be the longest.
    """
    start = _equal_start(old, new)
    end = _equal_start(old[start:][::-1], new[start:][::-1])
    old_end, new_end = len(old) - end, len(new) - end
    return [
        *((index, index) for index in range(start)),
        *((start + i, start + j) for i, j in _in_parts(old[start:old_end], new[start:new_end])),
        *((old_end + index, new_end + index) for index in range(end)),
    ]


def _equal_start(old: _Items, new: _Items) -> int:
    differences = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def _in_parts(old: _Items, new: _Items) -> list[tuple[int, int]]:
    if len(old) * len(new) <= _MOST_ITEM_PAIRS:
        return list(_exact(old, new))[::-1]
    old_cut, new_cut = _cut(old, new)
    second = common_subsequence(old[old_cut:], new[new_cut:])
    first = common_subsequence(old[:old_cut], new[:new_cut])
    return [*first, *((old_cut + i, new_cut + j) for i, j in second)]


def _cut(old: _Items, new: _Items) -> tuple[int, int]:
    """Where to cut both sequences: at an item that occurs once in each, or else in half.

    Only items in the middle half of `old` are tried. The one whose position shifts by the median
    amount is chosen, since it is the least likely to have moved on its own.
    """
    old_counts, new_counts = Counter(old), Counter(new)
    position = {item: index for index, item in enumerate(new)}
    anchors = [
        (index, position[old[index]])
        for index in range(len(old) // 4 + 1, 3 * len(old) // 4)
        if old_counts[old[index]] == new_counts[old[index]] == 1
    ]
    anchors.sort(key=lambda anchor: anchor[1] - anchor[0])
    return anchors[len(anchors) // 2] if anchors else (len(old) // 2, len(new) // 2)


def _exact(old: _Items, new: _Items) -> Iterator[tuple[int, int]]:
    """The pairs from last to first, by the bit-parallel form of the usual table.

    Bit j of row i is clear if `new[j]` lengthens the subsequence that `old[:i]` has with `new[:j]`.
    """
    places: dict[Hashable, int] = defaultdict(int)
    shared = set(old)
    for index, item in enumerate(new):
        if item in shared:
            places[item] |= 1 << index
    every = (1 << len(new)) - 1
    rows = [every]
    for item in old:
        matches = rows[-1] & places[item]
        rows.append(((rows[-1] + matches) | (rows[-1] - matches)) & every)
    i, j = len(old), len(new)
    while i and j:
        if old[i - 1] == new[j - 1]:
            i, j = i - 1, j - 1
            yield i, j
        elif rows[i] >> (j - 1) & 1:
            j -= 1
        else:
            i -= 1
