"""Syntax colouring as spans."""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, ClassVar

from pygments import token
from pygments.lexer import RegexLexer
from pygments.lexers import get_lexer_by_name

from ncutui.model.source import language_of
from ncutui.ui.widgets.spans import Span, Spans

# Some lexers take quadratic time on one very long line, which generated code can have.
_MAX_LEXED_LINE = 1000
_ROLES = (
    (token.Comment.Preproc, "keyword"),
    (token.Comment.PreprocFile, "literal"),
    (token.Comment, "comment"),
    (token.Keyword.Type, "type"),
    (token.Keyword, "keyword"),
    (token.Name.Builtin, "type"),
    (token.Name.Function, "function"),
    (token.Name.Decorator, "function"),
    (token.Literal, "literal"),
)


class SassLexer(RegexLexer):
    """NVIDIA's assembly. The lexer of that name in pygments is for a dialect of CSS."""

    tokens: ClassVar[dict[str, Any]] = {
        "root": [
            (r"@!?\w+", token.Keyword),
            (r"[A-Z]\w*", token.Name.Function, "operands"),
            (r"\s+|.", token.Text),
        ],
        "operands": [
            (r"\bU?P[\dT]\b", token.Keyword),
            (r"\b(U?R(\d+|Z)|B\d+|SR_[\w.]+)\b", token.Name.Builtin),
            (r"\.?[A-Za-z_]\w*|\.\d+", token.Name),
            (r"0x[0-9a-f]+|\d[\d.]*(e[-+]?\d+)?", token.Number),
            (r"\s+|.", token.Text),
        ],
    }


@cache
def _role(kind: Any) -> str:
    return next((role for parent, role in _ROLES if kind in parent), "")


@lru_cache(maxsize=1024)
def sass_spans(text: str) -> Spans:
    return [(piece, _role(kind)) for _, kind, piece in SassLexer().get_tokens_unprocessed(text)]


def source_spans(path: str, lines: Sequence[str]) -> Iterator[Spans]:
    """Yield each line in colour, as soon as it is lexed."""
    lexer = get_lexer_by_name(language_of(path), stripnl=False)
    text = "".join(f"{line if len(line) <= _MAX_LEXED_LINE else ''}\n" for line in lines)
    originals = iter(lines)
    current: list[Span] = []
    for kind, piece in lexer.get_tokens(text):
        *ended, rest = piece.split("\n")
        for end in ended:
            original = next(originals, "")
            yield (
                [*current, (end, _role(kind))]
                if len(original) <= _MAX_LEXED_LINE
                else [(original, "")]
            )
            current = []
        if current and current[-1][1] == _role(kind):
            current[-1] = (current[-1][0] + rest, _role(kind))
        elif rest:
            current.append((rest, _role(kind)))
