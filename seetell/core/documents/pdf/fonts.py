"""Whether a font draws the characters that it claims to. Some map their glyphs to Unicode wrongly, or on purpose."""

import string

import numpy as np

from seetell.core.documents.pdf.glyphs import Glyphs

# The range of each character's ink, in font sizes: lowest and highest top, deepest descent, least and most width.
# The ranges are wide enough for small capitals, old-style digits, italics and condensed faces.
SHAPES = {
    string.ascii_letters + string.digits: (0.33, 1.1, 0.4, 0.02, 1.5),
    "ABCDEFGHKLMNOPRSTUVWXYZbdhk68": (0.5, 1.1, 0.1, 0.22, 1.5),
    "acemnorsuvwx02": (0.33, 1.1, 0.1, 0.17, 1.5),
    "Il1": (0.33, 1.1, 0.1, 0.02, 0.62),
    ".,": (0.0, 0.3, 0.4, 0.02, 0.35),
    "-": (0.1, 0.55, 0.0, 0.1, 0.8),
}
_LIMITS = np.full((128, 5), np.nan)
for _characters, _shape in SHAPES.items():
    _LIMITS[list(map(ord, _characters))] = _shape
# In any face, the characters of each of these groups are about equally high.
_GROUPS = np.zeros(128, np.uint64)
for _group, _characters in enumerate((string.ascii_uppercase, "acegmnopqrsuvwxyz", "bdfhkl", "012", "34579", "68"), 1):
    _GROUPS[list(map(ord, _characters))] = _group
MISFITS = 0.25  # the share of a font's distinct characters, and at least two, that makes it suspect


def in_suspect_font(glyphs: Glyphs) -> np.ndarray:
    """For each glyph, whether too many of its font's glyphs have a shape that their character cannot have."""
    testable = np.flatnonzero(~np.isnan(_LIMITS[np.minimum(glyphs.code, 127), 0]) & (glyphs.angle == 0))
    _, firsts = np.unique(glyphs.font[testable] * 128 + glyphs.code[testable], return_index=True)
    distinct = glyphs.select(testable[firsts])
    left, right, bottom, top = distinct.ink.T
    top, descent, width = np.array([top + distinct.baseline, -bottom - distinct.baseline, right - left]) / distinct.size
    lowest, highest, deepest, narrowest, widest = _LIMITS[distinct.code].T
    fits = (lowest <= top) & (top <= highest) & (descent <= deepest) & (narrowest <= width) & (width <= widest)
    _, group = np.unique(distinct.font * 8 + _GROUPS[distinct.code], return_inverse=True)
    mean_top = (np.bincount(group, top) / np.bincount(group))[group]
    fits &= (_GROUPS[distinct.code] == 0) | (np.abs(top - mean_top) < 0.07)
    fonts, owner = np.unique(distinct.font, return_inverse=True)
    misfits = np.bincount(owner, ~fits, len(fonts))
    return np.isin(glyphs.font, fonts[misfits >= np.maximum(2, MISFITS * np.bincount(owner, minlength=len(fonts)))])
