"""Giving each letter that several scripts share the script of its word."""

import re
import unicodedata
from collections import Counter

from seetell.models.reader.multiscript.alphabet import LOOK_ALIKES, OWN_LETTERS

LETTERS = re.compile(r"[^\W\d_]+")
# Words that are Latin on any page, although Greek or Cyrillic has a look-alike for each of their letters: bank terms,
# the sign for "times", Roman numerals, and the capitals in a code such as AB-123.
ALWAYS_LATIN = re.compile(r"\b(IBAN|BIC|x|X|[IX]{2,})\b|\b[A-Z]+[-/]?\d|\d[A-Z]+[-/]?\d|\d[-/][A-Z]|\d[xX]|\bx\d")
ABBREVIATION = re.compile(r"[A-Z]\.[A-Z]\b")  # such as the legal form Α.Ε., which follows Latin names too
LIMITED_COMPANY = re.compile(r"(?<![\d.,] )(?<!\S)[0O]{3}(?= ?[\"«]| [^\W\d])")  # Russia's ООО, read as zeros
ROUBLES = re.compile(r"(?<=\d[.,]\d\d)( ?)p(?=\.)")  # A single letter would otherwise stay Latin.
THREE = re.compile(r"(?<!\S)З(?=[01]? [^\W\d]{3,} \d{4})")  # a date's day, read as the letter that resembles 3
_INTO = {script: str.maketrans(letters) for script, letters in LOOK_ALIKES.items()}


def script_of(text: str, script: str) -> str | None:
    """Whether more of the letters are the script's alone or Latin alone; None if they could all be either."""
    own = sum(char in OWN_LETTERS[script] for char in text)
    latin = sum(char.isalpha() and char not in LOOK_ALIKES[script] and char not in OWN_LETTERS[script] for char in text)
    return script if own and own >= latin else "LATIN" if latin else None


def respelled(lines: list[list[str]], script: str) -> list[list[str]]:
    """Each line's words, on a page that has this script.

    A word of look-alikes alone follows the nearest word that has a letter of one script only. Where the line has
    none, it follows most of the page, unless it is a single letter, such as a tax class.
    """
    if script not in LOOK_ALIKES:
        return [[unicodedata.normalize("NFC", word) for word in words] for words in lines]
    votes = Counter(script_of(word, script) for words in lines for word in words if not ALWAYS_LATIN.search(word))
    # Names of goods are often Latin on any receipt, so a third of the words make the page the script's.
    prevailing = script if 2 * votes[script] >= votes["LATIN"] else "LATIN"
    return [_respelled_line(words, script, prevailing) for words in lines]


def _respelled_line(words: list[str], script: str, prevailing: str) -> list[str]:
    if script == "CYRILLIC":
        words = THREE.sub("3", ROUBLES.sub(r"\1р", LIMITED_COMPANY.sub("OOO", " ".join(words)))).split()
    scripts = [script_of(word, script) for word in words]
    # A Latin name in quotes says nothing of the legal form before it, nor does a code of its caption.
    guides = [
        place
        for place, (word, found) in enumerate(zip(words, scripts, strict=True))
        if found == script or (found and word[0] not in '"«' and not ALWAYS_LATIN.search(word))
    ]
    spelled = []
    for place, word in enumerate(words):
        if scripts[place] == "LATIN" or (not scripts[place] and ALWAYS_LATIN.search(word)):
            usual = "LATIN"
        elif guides and not ABBREVIATION.match(word):
            usual = scripts[min(guides, key=lambda guide: (abs(guide - place), scripts[guide] != script))] or script
        else:
            usual = prevailing if sum(map(str.isalpha, word)) > 1 else "LATIN"
        spelled.append(_in_script(word, script, usual))
    return spelled


def _in_script(word: str, script: str, usual: str) -> str:
    """Each run of letters is spelled by itself, since `Τηλ/Fax` has two scripts."""

    def spelled(run: re.Match[str]) -> str:
        return run[0].translate(_INTO[script]) if (script_of(run[0], script) or usual) == script else run[0]

    return LETTERS.sub(spelled, word)
