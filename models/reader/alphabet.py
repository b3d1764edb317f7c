"""The characters that a recogniser is trained on. A trained one reads by the alphabet in its own manifest."""

import string
import unicodedata

from seetell.core.text import UNKNOWN

ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýœąćęłńśźżčďěňřšťůžőűğşășțėįųūāēī"
SIGNS = "€£¥₹¢§°ß¿¡«»•²®ıİ"
BLANK, SPACE = 0, 1  # the first classes of every alphabet; the blank is CTC's "no new character"
ALPHABET = (
    "\0 " + string.digits + string.ascii_letters + string.punctuation + ACCENTED + ACCENTED.upper() + SIGNS + UNKNOWN
)
CLASSES = {char: index for index, char in enumerate(ALPHABET)}

# Characters that print all but alike share a class.
_ALIKE = str.maketrans("‘’´“”„–—−×º·ª", "'''\"\"\"---x°.a")


def encode(text: str, classes: dict[str, int] = CLASSES) -> list[int]:
    """A Latin letter outside the alphabet loses its accent; any other character outside it is UNKNOWN."""
    return [
        classes.get(char) or classes.get(unicodedata.normalize("NFKD", char)[0]) or classes[UNKNOWN]
        for char in " ".join(text.translate(_ALIKE).split())
    ]
