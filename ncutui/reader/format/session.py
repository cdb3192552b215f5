"""The facts about the run that produced a report."""

from collections.abc import Sequence
from datetime import UTC, datetime

from ncutui.model.text import decode
from ncutui.reader.format import schema

_YEAR_3000 = 32_503_680_000


def read_session(messages: Sequence[bytes]) -> list[tuple[str, str]]:
    """The environment is left out: it often holds secrets, and exports get passed around."""
    session = schema.parse("Session", b"".join(messages))
    target, program = session.target, session.executable
    created = ""
    if 0 < session.created < _YEAR_3000:
        created = f"{datetime.fromtimestamp(session.created, UTC):%Y-%m-%d %H:%M} UTC"
    facts = {
        "Captured": created,
        "Machine": decode(b" ".join([target.host, target.os, target.architecture]).strip()),
        "Command line": decode(session.command_line.strip()),
        "Program": decode(b" ".join([program.path, program.arguments]).strip()),
        "Working folder": decode(program.folder),
        **{decode(entry.provider): decode(entry.version) for entry in session.versions},
    }
    return [(label, value) for label, value in facts.items() if value]
