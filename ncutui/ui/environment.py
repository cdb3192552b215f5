"""What every widget may ask of the application."""

from typing import Protocol, cast

from textual.dom import DOMNode

from ncutui.ui.jobs import LatestJobWorker
from ncutui.ui.keys import Keymap
from ncutui.ui.theme import Palette


class Environment(Protocol):
    palette: Palette
    keymap: Keymap

    def new_worker(self, owner: DOMNode) -> LatestJobWorker:
        """Make a worker whose job is cancelled when the application ends."""


def environment(node: DOMNode) -> Environment:
    return cast(Environment, node.app)
