import random
import string

import numpy as np

from seetell.models.reader.alphabet import ALPHABET, BLANK, CLASSES, encode
from seetell.models.reader.language import LanguageModel, write_language_model
from seetell.models.runtime import locate


def columns(*choices):
    """Each character's rivals with their chances, and a blank column after each."""
    rows = np.zeros((2 * len(choices), len(ALPHABET)), np.float32)
    rows[1::2, BLANK] = 1
    for row, choice in zip(rows[::2], choices, strict=True):
        for char, chance in ({choice: 1} if isinstance(choice, str) else choice).items():
            row[CLASSES[char]] = chance
    return rows


def best(language, *choices):
    return "".join(ALPHABET[index] for index in language.best_path(columns(*choices)) if index != BLANK)


def test_language_settles_look_alikes_by_their_neighbours():
    language = LanguageModel(locate("reader"), ALPHABET)
    assert best(language, *"15.", {"O": 0.6, "0": 0.4}, {"O": 0.6, "0": 0.4}) == "15.00"
    assert best(language, "T", {"0": 0.6, "O": 0.4}, *"TAL") == "TOTAL"


def test_language_never_prefers_one_number_to_another_or_overrules_clear_print(tmp_path):
    write_language_model([encode("Total 9.99")] * 50, ALPHABET, tmp_path)
    language = LanguageModel(tmp_path, ALPHABET)
    assert best(language, *"Total 9.9", {"9": 0.49, "8": 0.51}) == "Total 9.98"
    assert best(language, *"Tot4l") == "Tot4l"


def test_a_crowded_table_keeps_its_commonest_grams(tmp_path):
    rng = random.Random(0)
    rare = ["".join(rng.choices(string.ascii_lowercase, k=40)) for _ in range(6000)]
    write_language_model(map(encode, [*rare * 2, *["9556939040118"] * 500]), ALPHABET, tmp_path)
    for language in LanguageModel(tmp_path, ALPHABET), LanguageModel(locate("reader"), ALPHABET):
        for length in range(1, 12):
            assert best(language, *"5" * length, {"0": 0.6, "O": 0.4}, *"12") == "5" * length + "012"


def test_strange_characters_are_brought_into_the_alphabet():
    assert "".join(ALPHABET[index] for index in encode("“Ĉa”  –\xa0日")) == '"Ca" - \ufffd'
