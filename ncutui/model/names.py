"""Taking demangled C++ names apart."""

import re

INTERNAL_NAME = "NVIDIA internal"
UNATTRIBUTED_NAME = "(no known function)"

# An operator's symbols are part of its name, not brackets.
_TOKEN = re.compile(r"operator(?:\(\)|\[\]|[-+*/%^&|~!=<>,]+| \w+)|->|::|\w+|.")
_OPENING, _CLOSING = "<({[", ">)}]"


def _outer_pieces(name: str) -> list[str]:
    """Tokens, with each outermost bracketed group as one piece."""
    pieces: list[str] = []
    depth = 0
    for token in _TOKEN.findall(name):
        if depth:
            pieces[-1] += token
        else:
            pieces.append(token)
        if token in _OPENING:
            depth += 1
        elif token in _CLOSING:
            depth = max(0, depth - 1)
    return pieces


def without_signature(demangled: str) -> str:
    """`void ns::f<int>(float*) const` becomes `ns::f<int>`."""
    pieces = _outer_pieces(demangled)
    groups = [index for index, piece in enumerate(pieces) if piece.startswith("(")]
    if not groups or "::" in pieces[groups[-1] :]:
        return demangled
    pieces = pieces[: groups[-1]]
    # What stands before a space is a return type, or a qualifier of an enclosing function.
    for index in reversed(range(len(pieces) - 1)):
        if pieces[index] == " " and not (index and pieces[index - 1].startswith("(")):
            return "".join(pieces[index + 1 :])
    return "".join(pieces) or demangled


def unqualified(name: str) -> tuple[str, str]:
    """`ns::f<int>` becomes `f` and `<int>`."""
    pieces = _outer_pieces(name)
    while "::" in pieces[:-1]:
        pieces = pieces[pieces.index("::") + 1 :]
    if len(pieces) > 1 and pieces[-1].startswith("<"):
        return "".join(pieces[:-1]), pieces[-1]
    return "".join(pieces), ""


def bare(name: str) -> str:
    return unqualified(name)[0]
