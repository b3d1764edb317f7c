"""Pages of running text."""

import random

from seetell.datasets.generators import text_lines
from seetell.datasets.rendering.render import Style, wrap
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.datasets.rendering.typefaces import choose_face, choose_printer_face


def generate_prose(rng: random.Random, words: list[str]) -> Generated:
    """Headings and paragraphs drawn from `words`, in one or two columns."""
    sheet = Sheet(rng.randint(700, 1100), rng.randint(700, 1200))
    face = choose_printer_face(rng) if rng.random() < 0.2 else choose_face(rng, rng.choice(["serif", "sans"]))
    body, leading = Style(face, rng.uniform(18, 26)), rng.uniform(1.0, 1.6)
    columns, margin = rng.choice([1, 1, 2]), rng.uniform(40, 90)
    width = (sheet.width - margin) / columns - margin
    for column in range(columns):
        y = margin
        while y < sheet.height - 2 * margin:
            heading = rng.random() < 0.2
            style = Style(face.bold(), body.size * rng.uniform(1, 2.6)) if heading else body
            text = text_lines.prose(rng, words, rng.randint(1, 4) if heading else rng.randint(5, 70))
            for line in wrap(text, style, width):
                if y + style.size < sheet.height - margin / 2:
                    sheet.write(margin + column * (width + margin), y, line, style)
                y += style.size * leading
            y += rng.choice([0, 0.5, 1]) * body.size
    return Generated([sheet], "other")
