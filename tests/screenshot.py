"""Remakes the README's picture from the explorer in a terminal: `python -m tests.screenshot`."""

import itertools

from PIL import Image, ImageDraw, ImageFont

from ncutui.ui.finding_text import MARKS
from tests.support.reports import ROOT, sample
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


if __name__ == "__main__":
    arguments = sample("cases_before"), "-k", "energy", "--theme", "dark"
    environment = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
    with Terminal(*arguments, size=(COLUMNS, ROWS), **environment) as terminal:
        terminal.until("Contended atomic")
        terminal.send("w")
        terminal.until("judging")
        terminal.until(lambda: "judging" not in terminal.text)
        terminal.drain()
        picture(terminal.screen).quantize().save(ROOT / "docs" / "screenshot.png", optimize=True)
