"""Lines of text for the recogniser to learn from."""

import random
import re
import string
import unicodedata
from functools import cache
from pathlib import Path

from babel import Locale
from faker import Faker

from seetell.datasets.generators.documents import generate_document
from seetell.datasets.haur.novels import novels

LOCALES = "de_DE fr_FR es_ES it_IT nl_NL pt_BR pl_PL cs_CZ sv_SE hu_HU ro_RO tr_TR lt_LT lv_LV da_DK"
LATIN = "".join(map(chr, [*range(0x41, 0x180), *range(0x218, 0x21C)]))
# Ranges of code points: Han, kana, Hangul, Arabic, Hebrew, Thai and Devanagari.
OTHER_SCRIPTS = [(0x4E00, 0x9FA0)] * 6 + [
    (0x3041, 0x30F6), (0xAC00, 0xD7A3), (0xFE8F, 0xFEF4), (0x5D0, 0x5EA), (0xE01, 0xE2E), (0x915, 0x939),
]  # fmt: skip
GREEK_AND_CYRILLIC = [(0x410, 0x42F), (0x430, 0x44F), (0x3B1, 0x3C9)]
LETTERS = {
    "el": "αβγδεζηθικλμνξοπρστυφχψωάέήίόύώϊϋ",
    "ru": "абвгдеёжзийклмнопрстуфхцчшщъыьэюя",
    "uk": "абвгґдеєжзиіїйклмнопрстуфхцчшщьюя",
    "bg": "абвгдежзийклмнопрстуфхцчшщъьюя",
    "vi": "đươăâêôạảãắằẳẵặấầẩẫậẹẻẽếềểễệỉĩịọỏốồổỗộớờởỡợụủũứừửữựỳỵỷỹ",
}
FAKER_LOCALES = {"el": "el_GR", "ru": "ru_RU", "uk": "uk_UA", "bg": "bg_BG", "vi": "vi_VN"}


@cache
def document_lines(count: int, alphabet: str = LATIN) -> list[str]:
    """The lines of generated documents that have no letter outside the alphabet, and further names and addresses."""
    documents = [generate_document(random.Random(f"wording {number}")).labelled() for number in range(count)]
    printed = (line.text for document in documents for page in document.pages for line in page.lines)
    lines = sorted({text for text in printed if sum(map(str.isalpha, text)) > 1})
    for locale in LOCALES.split():
        fake = Faker(locale)
        fake.seed_instance(0)
        for _ in range(count // 30):
            lines += [fake.company(), fake.name(), *fake.address().split("\n"), fake.sentence(4), fake.job()]
            lines += [random.Random(len(lines)).choice([fake.email, fake.phone_number, fake.url, fake.iban])()]
    known = set(alphabet)
    return [line for line in lines if all(char in known for char in line if char.isalpha())]


@cache
def language_lines(language: str, count: int, unseen: bool = False) -> list[str]:
    """The lines of `count` generated documents in a language of LETTERS, or with `unseen` those of other documents.

    The generators know few words, so the lines to learn from also have names, and the CLDR's words for things.
    """
    seeds = (random.Random(f"{language} {unseen} {number}") for number in range(count // 4 if unseen else count))
    documents = [generate_document(rng, language).labelled() for rng in seeds]
    lines = [line.text for document in documents for page in document.pages for line in page.lines]
    if not unseen:
        fake, locale = Faker(FAKER_LOCALES[language]), Locale(language)
        fake.seed_instance(0)
        for _ in range(3 * count):
            lines += [fake.company(), fake.name(), *fake.address().split("\n"), fake.sentence(4), fake.job()]
        lines += [*locale.territories.values(), *locale.currencies.values(), *locale.languages.values()]
    letters = set(LETTERS[language])
    return sorted({unicodedata.normalize("NFC", line) for line in lines if letters & set(line.lower())})


def capitals(text: str) -> str:
    """Upper case as it is printed: Greek capitals then lose their accents."""
    return text.upper().translate(str.maketrans("ΆΈΉΊΌΎΏ", "ΑΕΗΙΟΥΩ", "\u0301\u0308"))


@cache
def novel_words(folder: str) -> list[str]:
    """Where there are enough novels for HAUR-5, those that it tests and validates on are left out."""
    paths = sorted(Path(folder).glob("*.txt"))
    paths = novels(folder, "train") if len(paths) >= 3 else paths
    texts = [path.read_text("utf-8-sig")[20_000:420_000] for path in paths]
    return " ".join(texts).replace("_", "").replace("--", "—").split()


def prose(rng: random.Random, words: list[str], count: int) -> str:
    start = rng.randrange(len(words) - count)
    return " ".join(words[start : start + count])


def figures(rng: random.Random) -> str:
    """An amount, date, time or code, whose characters cannot be guessed from their neighbours."""

    def digits(low: int, high: int) -> str:
        return "".join(rng.choices(string.digits, k=rng.randint(low, high)))

    draw = rng.random()
    if draw < 0.5:
        mark, group = rng.choice([(".", ",")] * 3 + [(",", "."), (",", " "), (".", "'")])
        whole = f"{int(10 ** rng.uniform(-0.5, rng.choice([2, 2, 3, 6]))):,}".replace(",", group)
        form = rng.choice(["{}"] * 8 + ["${}"] * 5 + ["$ {}", "€{}", "{} €", "{}€", "£{}", "RM{}", "-{}", "{}-", "({})",
                          "{} T", "{} F", "{}N", "{} A", "@{}", "{}%", "₹{}", "¥{}", "Rp{}", "-${}"])  # fmt: skip
        return form.format(whole + mark + rng.choice([digits(2, 2)] * 4 + ["00", "00", "99", "000", digits(1, 3)]))
    if draw < 0.7:
        parts = [f"{rng.randint(1, 31):0{rng.choice('122')}}" for _ in range(2)] + [
            str(rng.randint(1990, 2039))[rng.choice([0, 2]) :]
        ]
        clock = f" {rng.randint(0, 23)}:{rng.randint(0, 59):02}" + rng.choice(
            ["", f":{digits(2, 2)}", " PM", "AM", "p"]
        )
        return rng.choice("////-.").join(parts[:: rng.choice([1, 1, 1, -1])]) + rng.choice(["", clock])
    if draw < 0.73:  # a masked card number
        return rng.choice("XXx**#") * rng.randint(4, 12) + digits(4, 4)
    if draw < 0.81:  # a document's number
        letters = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 4)))
        parts = [letters, *(rng.choice(["", "0", "00", "000"]) + digits(1, 6) for _ in range(rng.randint(1, 2)))]
        return rng.choice(["", "", "-", "/"]).join(parts[:: rng.choice([1, 1, 1, -1])])
    if draw < 0.91:
        return rng.choice(["", "", "#", "x", "No."]) + digits(1, rng.choice([1, 2, 4, 13]))
    pool = rng.choice(
        [string.ascii_uppercase + string.digits * 3, string.ascii_letters + string.digits + string.punctuation]
    )
    return "".join(rng.choices(pool, k=rng.randint(1, 10)))


def scrambled(rng: random.Random, text: str, letters: str) -> str:
    """The text with new digits and a few other letters, so that it must be read and cannot be recalled."""
    text = re.sub(r"[1-9]", lambda _: rng.choice(string.digits), text)
    return "".join(
        (rng.choice(letters).upper() if char.isupper() else rng.choice(letters))[0]
        if char.isalpha() and rng.random() < 0.12
        else char
        for char in text
    )


def foreign(rng: random.Random, scripts: list[tuple[int, int]]) -> str:
    low, high = rng.choice(scripts)
    words = ["".join(chr(rng.randint(low, high)) for _ in range(rng.randint(3, 7))) for _ in range(rng.randint(1, 2))]
    return " ".join(words)
