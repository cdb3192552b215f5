"""The findings and source markers of NVIDIA's rules."""

import re
from collections.abc import Iterator

from ncutui.model.report import Marker, Rule, RuleKind
from ncutui.model.text import decode, paragraph
from ncutui.model.units import is_number
from ncutui.reader.format import schema
from ncutui.reader.format.record import Record

_KERNEL_WIDE = 2
# By message type: warning, error and optimisation. The other types are notes.
_KINDS = {2: RuleKind.FINDING, 3: RuleKind.ERROR, 4: RuleKind.FINDING}
_LINK = re.compile(r"@(\w+):([^:@]*)(?::([^@]*))?@")


def _link_text(link: re.Match[str]) -> str:
    kind, first, second = link.groups()
    return f"{first} ({second})" if kind == "url" and second else second or first


def _prose(raw: bytes) -> str:
    return paragraph(raw.decode(errors="replace"))


def read_rules(record: Record) -> Iterator[Rule]:
    for encoded in record.message.rules:
        rule = schema.parse("Rule", encoded)
        for item in rule.body.items:
            text = _prose(item.message.text)
            if not text:
                continue
            estimated = item.HasField("speedup") and is_number(item.speedup.percent)
            links = (target for kind, target, _ in _LINK.findall(text) if kind == "section")
            yield Rule(
                name=decode(rule.identifier),
                title=decode(item.message.title or rule.name),
                message=_LINK.sub(_link_text, text),
                speedup_pct=item.speedup.percent if estimated else None,
                kernel_wide=item.speedup.scope == _KERNEL_WIDE,
                sections=tuple(dict.fromkeys(links)),
                kind=_KINDS.get(item.message.type, RuleKind.NOTE),
            )


def read_markers(record: Record) -> Iterator[Marker]:
    for encoded in record.message.rules:
        rule = schema.parse("Rule", encoded)
        for marker in rule.markers:
            text = _LINK.sub(_link_text, _prose(marker.text))
            if marker.HasField("address"):
                yield Marker(text, marker.address, None, None, decode(rule.identifier))
            else:
                yield Marker(text, None, decode(marker.file), marker.line, decode(rule.identifier))
