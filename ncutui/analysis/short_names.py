"""Short names for a list, in which different kernels still look different."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ncutui.model.names import unqualified

_SHORT_ARGUMENTS = 24
_QUALIFIER = re.compile(r"\w+::(?=\w)")
_WORD = re.compile(r"[A-Za-z_]\w*|-?\d+")


def _words(name: str) -> list[str]:
    """The template arguments' words, the longest first: `FillFunctor` says more than `8`."""
    words = _WORD.findall(_QUALIFIER.sub("", unqualified(name)[1]))
    return sorted(dict.fromkeys(words), key=lambda word: -len(word))


def _telling_words(name: str, words: dict[str, list[str]]) -> list[str]:
    """Words of `name`, until each namesake that can be told apart by one lacks one of them."""
    rivals = [set(other) for key, other in words.items() if key != name]
    chosen = []
    for word in sorted(words[name], key=lambda word: sum(word in rival for rival in rivals)):
        remaining = [rival for rival in rivals if word in rival]
        if len(remaining) < len(rivals):
            chosen.append(word)
            rivals = remaining
    return chosen


def short_names(names: Iterable[str]) -> dict[str, str]:
    namesakes = defaultdict(list)
    for name in dict.fromkeys(names):
        namesakes[unqualified(name)[0]].append(name)
    short = {}
    for base, family in namesakes.items():
        words = {name: _words(name) for name in family}
        wearers = defaultdict(list)
        for name in family:
            arguments = unqualified(name)[1]
            if len(arguments) > _SHORT_ARGUMENTS:
                arguments = f"<{','.join(_telling_words(name, words)) or '…'}>"
            wearers[base + arguments].append(name)
        for label, same in wearers.items():
            for number, name in enumerate(same, 1):
                if len(same) == 1:
                    short[name] = label
                else:
                    short[name] = name if len(name) <= 2 * len(label) else f"{label} #{number}"
    return short
