"""What the name of a CUTLASS kernel says."""

import re

# CUTLASS 2 has `GemmShape<128, 128, 32>`, and later versions a tuple of CuTe's constants.
_NUMBER = r"(?:\(int\))?(\d+)"
_CONSTANT = rf"(?:cute::tuple<)?cute::(?:C<|constant<int, ?){_NUMBER}> ?"
_SHAPES = re.compile(
    rf"GemmShape<{', ?'.join([_NUMBER] * 3)}>|cute::tuple<{', ?'.join([_CONSTANT] * 3)}>"
)
# A shape whose sizes multiply to at most this is a cluster's, counted in blocks, and not a tile's.
_LARGEST_CLUSTER = 16


def is_cutlass(name: str) -> bool:
    return name.startswith("cutlass::")


def tile_shape(name: str) -> str | None:
    """The tile of one block, such as `128x128x32`. It comes before the tiles of its warps."""
    for match in _SHAPES.finditer(name) if is_cutlass(name) else ():
        m, n, k = (size for size in match.groups() if size)
        if float(m) * float(n) * float(k) > _LARGEST_CLUSTER:
            return f"{m}x{n}x{k}"
    return None
