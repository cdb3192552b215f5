"""Remakes docs/charts.png from the explorer in a terminal: `python -m tests.ui.charts.picture`."""

import itertools
import sys

from PIL import Image, ImageDraw, ImageFont

from tests.support.reports import ROOT, sample
from tests.support.terminal import Terminal

COLUMNS, ROWS = 84, 24
FONT_SIZE, CELL_WIDTH, CELL_HEIGHT = 20, 12, 23
ENVIRONMENT = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"}
# Each chart's report, kernel and keys, and words that show once it is drawn.
SCENES = [
    ("cases_before", "axpy", "4]]", "of roof"),
    ("cases_before", "column_filter", "4]", "shared load"),
    ("cases_before", "orbits", "4]]]]", "fall idle"),
    ("cases_before", "stage", "4]]]", "you would get"),
    ("cases_before", "damp", "4", "of peak"),
    ("optix_pathtracer", "3", "4[u", "sample_albedo"),
]


def draw_screen(draw, screen, left, top):
    """The monospaced face has no braille."""
    faces = ("DejaVuSansMono.ttf", "DejaVuSansMono-Bold.ttf", "DejaVuSans.ttf")
    plain, bold, braille = (ImageFont.truetype(face, FONT_SIZE) for face in faces)
    for row, column in itertools.product(range(ROWS), range(COLUMNS)):
        cell, x, y = screen.buffer[row][column], left + column * CELL_WIDTH, top + row * CELL_HEIGHT
        draw.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT), fill=f"#{cell.bg}")
        font = braille if "\u2800" <= cell.data <= "\u28ff" else bold if cell.bold else plain
        if cell.data.strip():
            draw.text((x - 2 * (font is braille), y), cell.data, font=font, fill=f"#{cell.fg}")


def main():
    width, height = COLUMNS * CELL_WIDTH, (ROWS + 1) * CELL_HEIGHT
    image = Image.new("RGB", (2 * width, len(SCENES) // 2 * height), "#1c1c1c")
    command = (sys.executable, "-m", "ncutui", "--theme", "dark")
    for place, (report, kernel, keys, words) in enumerate(SCENES):
        arguments = sample(report), "-k", kernel
        with Terminal(*arguments, size=(COLUMNS, ROWS), command=command, **ENVIRONMENT) as terminal:
            terminal.until("Top stall")
            terminal.send(keys)
            terminal.until(lambda: words in terminal.text and "disassembling" not in terminal.text)  # noqa: B023
            terminal.drain(1)
            terminal.until(lambda: "judging" not in terminal.text)
            draw_screen(
                ImageDraw.Draw(image), terminal.screen, place % 2 * width, place // 2 * height
            )
    image.quantize().save(ROOT / "docs" / "charts.png", optimize=True)


if __name__ == "__main__":
    main()
