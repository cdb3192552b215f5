"""Seeded damage to real reports."""

import random
from functools import cache

from tests.support.reports import sample, unpacked

_NAMES = ("odd_text", "graph", "sampling_only", "stalls_debug", "two_processes", "optix_pathtracer")
_unpacked = cache(unpacked)


def damaged(seed):
    """A damaged report, and whether it was cut off."""
    chooser = random.Random(seed)
    name = chooser.choice(_NAMES)
    data = bytearray(sample(name).read_bytes() if chooser.random() < 0.25 else _unpacked(name))
    if chooser.random() < 0.35:
        return bytes(data[: chooser.randrange(1, len(data))]), True
    for _ in range(chooser.choice([1, 1, 3, 20])):
        # Framing and cubins lie near the start, so that is hit more often.
        at = chooser.randrange(chooser.choice([300, 12_000, len(data), len(data)]))
        size = min(chooser.choice([1, 1, 4, 64]), len(data) - at)
        data[at : at + size] = chooser.choice(
            [chooser.randbytes(size), b"\xff" * size, bytes(size)]
        )
    return bytes(data), False
