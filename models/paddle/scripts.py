"""Which of PaddleOCR's models reads which script, and the signs that the running one does not read a page's."""

import numpy as np

from seetell.core.errors import UsageError
from seetell.core.values.locales import habits_of
from seetell.core.values.words import UNSPACED

DETECTOR = "PaddlePaddle/PP-OCRv6_small_det_onnx"
# By ISO 15924 code. Each also reads digits and unaccented Latin letters.
RECOGNISERS = dict.fromkeys(("Latn", "Hans", "Hant", "Jpan"), "PP-OCRv6_small_rec") | {
    script: f"{prefix}_PP-OCRv5_mobile_rec"
    for script, prefix in {"Cyrl": "cyrillic", "Grek": "el", "Kore": "korean", "Thai": "th", "Arab": "arabic",
                           "Deva": "devanagari", "Taml": "ta", "Telu": "te"}.items()
}  # fmt: skip
SPARSE = 0.75  # characters for each line height of width; print has about two
UNREAD_SHARE, UNREAD_LINES = 0.15, 3  # Fewer sparse lines than this are logos, stamps and signatures.


def hub_models(locale: str | None) -> tuple[str, str]:
    """The hub ids of the detector, and of the recogniser for the locale's script."""
    script = habits_of(locale).script if locale else "Latn"
    if script not in RECOGNISERS:
        raise UsageError(f"paddleocr has no model for the script of {locale} ({script}). Name a folder that has one.")
    return DETECTOR, f"PaddlePaddle/{RECOGNISERS[script]}_onnx"


def unread_lines(texts: list[str], lengths: np.ndarray) -> np.ndarray:
    """Which lines are in a script that the recogniser lacks. `lengths` are in line heights.

    A recogniser skips letters that it does not know, with full confidence, so such a line has too few characters.
    """
    characters = np.array([len(text.replace(" ", "")) + len(UNSPACED.findall(text)) for text in texts])
    sparse = (characters < SPARSE * lengths) & (lengths > 1.5) & (lengths < 15)  # A longer one is usually a rule.
    return sparse & (sparse.sum() >= UNREAD_LINES and lengths[sparse].sum() >= UNREAD_SHARE * lengths.sum())
