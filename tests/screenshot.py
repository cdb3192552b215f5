"""Remakes the README's pictures from the explorer: `python -m tests.screenshot [REPORT]`.

The report is for the picture of a calling line. It is one of `sample_reports/src/traces/train.py`,
and is not shipped since it holds the code of libraries.
"""

import itertools
import sys

from PIL import Image, ImageDraw, ImageFont

from ncutui.ui.finding_text import MARKS
from tests.support.reports import ROOT, SAMPLES, sample
from tests.support.terminal import Terminal

COLUMNS, ROWS = 140, 36
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT = 20, 12, 24


def picture(screen):
    faces = ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSans.ttf")
    regular, bold, symbols = (ImageFont.truetype(face, FONT_SIZE) for face in faces)
    image = Image.new("RGB", (COLUMNS * CELL_WIDTH, ROWS * CELL_HEIGHT))
    draw = ImageDraw.Draw(image)
    for row, column in itertools.product(range(ROWS), range(COLUMNS)):
        cell, x, y = screen.buffer[row][column], column * CELL_WIDTH, row * CELL_HEIGHT
        draw.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT), fill=f"#{cell.bg}")
        if cell.data.strip():
            # Like a terminal, take what the monospaced face lacks from another.
            font = symbols if cell.data in MARKS else bold if cell.bold else regular
            draw.text((x, y), cell.data, font=font, fill=f"#{cell.fg}")
    return image


def save(name, finding, *arguments):
    environment = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
    with Terminal(*arguments, "--theme", "dark", size=(COLUMNS, ROWS), **environment) as terminal:
        terminal.until(finding)
        terminal.send("w")
        terminal.until("Could save")
        terminal.drain()
        terminal.until(lambda: not any(it in terminal.text for it in ("judging", "not yet")))
        terminal.drain()
        picture(terminal.screen).quantize().save(ROOT / "docs" / name, optimize=True)


if __name__ == "__main__":
    save("screenshot.png", "Contended atomic", sample("cases_before"), "-k", "energy")
    for report in sys.argv[1:]:
        source = SAMPLES / "src/traces"
        save("calling_line.png", "spoils the alignment", report, "--source-dir", source)
