"""The Latin alphabet, and the shapes that Greek, Cyrillic and Vietnamese add to it.

Letters that print alike share one class, since no picture of a single letter can tell them apart.
"""

import unicodedata

from seetell.models.reader import alphabet as latin

# For each script, its letters by the class that they share with another script.
LOOK_ALIKES = {
    "GREEK": dict(zip("ABEZHIKMNOPTYXoóvïÏ", "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοόνϊΪ", strict=True)),
    "CYRILLIC": dict(zip("ABEKMHOPCTXIÏËaeopcyxiïëΓΠΦκ", "АВЕКМНОРСТХІЇЁаеорсухіїёГПФк", strict=True)),
}
GREEK = "ΓΔΘΛΞΠΣΦΨΩΆΈΉΊΌΎΏαβγδεζηθικλμξπρσςτυφχψωάέήίύώϋ"
CYRILLIC = "БДЖЗИЙЛУЦЧШЩЪЫЬЭЮЯЄҐбвгджзийлмнптфцчшщъыьэюяєґ"
VIETNAMESE = "đĐơƠưƯ"
TONES = "\u0300\u0301\u0303\u0309\u0323"  # each is a class that follows its vowel, which spares 90 rare classes
SIGNS = "№₽₴₫"
ALPHABET = latin.ALPHABET + GREEK + CYRILLIC + VIETNAMESE + TONES + SIGNS
# The classes that each script has and the Latin recognisers lack. Cyrillic shares four of them with Greek.
OWN_LETTERS = {"GREEK": GREEK, "CYRILLIC": CYRILLIC + "ΓΠΦκ", "VIETNAMESE": VIETNAMESE + TONES}
CLASSES = {char: index for index, char in enumerate(ALPHABET)}

_SHARED = str.maketrans({letter: shape for letters in LOOK_ALIKES.values() for shape, letter in letters.items()})


def encode(text: str) -> list[int]:
    return latin.encode("".join(map(_with_tone_apart, text.translate(_SHARED))), CLASSES)


def _with_tone_apart(char: str) -> str:
    if char in CLASSES:
        return char
    parts = unicodedata.normalize("NFD", char)
    tone = next((part for part in parts if part in TONES), "")
    return unicodedata.normalize("NFC", parts.replace(tone, "")) + tone
