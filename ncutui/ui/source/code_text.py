"""SASS and PTX as the listings show them."""

import re
from functools import lru_cache

from ncutui.analysis.sass.operands import parse
from ncutui.ui.widgets.cells import short_address
from ncutui.ui.widgets.highlight import sass_spans
from ncutui.ui.widgets.spans import Spans

# Each group is named for the role that it is drawn in. These are the colours that SASS has.
_PTX_TOKEN = re.compile(
    r"(?P<keyword>@!?%?\w+|%p\d+\b)|(?P<type>%[\w.]+)"
    r"|(?P<literal>\b\d\w*)|(?P<function>^[a-z]\w*|(?<= )[a-z]\w*(?=\.))|[\w.:$]+|."
)


def sass_text(text: str) -> Spans:
    """A branch's target is written as the address column writes it."""
    target = parse(text).target
    if target is None:
        return sass_spans(text)
    return sass_spans(re.sub(rf"(`\(\.L\w+\) )?{target:#x}", short_address(target), text))


@lru_cache(maxsize=1024)
def ptx_text(text: str) -> Spans:
    return [(token[0], token.lastgroup or "") for token in _PTX_TOKEN.finditer(text)]
