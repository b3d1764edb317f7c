"""Second copies, such as an invoice's "duplicate for transporter" or the merchant's half of a form."""

from seetell.models.splitter.pieces import NOT_DIGITS, Piece

SHARED_WORDS, SHARED_NUMBERS = 0.7, 0.75  # Two scans of one page are never read quite alike.
IDENTITY = ("document_number", "date", "time", "total")
SURE = 0.9  # a word that was read with this confidence is taken as printed


def is_copy(original: Piece, piece: Piece) -> bool:
    """Two tickets for one journey differ only in a serial number, so one number that is surely new rules a copy out."""
    if not original.has.amount or overlap(original.words, piece.words) < SHARED_WORDS:
        return False
    if overlap(_long(original.numbers), _long(piece.numbers)) < SHARED_NUMBERS:
        return False
    if _surely_only_in(piece, original) and _surely_only_in(original, piece):
        return False
    return _amount_lines(original, piece) > SHARED_NUMBERS and not any(_differ(original, piece, n) for n in IDENTITY)


def overlap(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of the larger set that the other has too."""
    return len(first & second) / max(len(first), len(second), 1)


def _long(numbers: frozenset[str]) -> frozenset[str]:
    """Shorter numbers count pages and copies."""
    return frozenset(number for number in numbers if len(number) > 2)


def _surely_only_in(piece: Piece, other: Piece) -> bool:
    words = (word for entry in piece.entries for word in entry.line.words if word.confidence >= SURE)
    digits = {NOT_DIGITS.sub("", word.text) for word in words}
    all_digits = NOT_DIGITS.sub("", other.folded)
    return any(len(number) > 2 and number not in all_digits for number in digits)


def _differ(first: Piece, second: Piece, name: str) -> bool:
    ours, theirs = (piece.findings.fields.get(name) for piece in (first, second))
    if not ours or not theirs or ours.text == theirs.text:
        return False
    return not first.repeats(second, name) and not second.repeats(first, name)


def _amount_lines(first: Piece, second: Piece) -> float:
    """A last page may repeat the head and the sums of the first, with fewer rows."""
    fewer, more = sorted(sum(entry.cues.amount for entry in piece.legible) for piece in (first, second))
    return fewer / more
