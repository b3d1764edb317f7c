import random
import unicodedata

import pytest
from PIL import Image

from seetell.core.text import UNKNOWN
from seetell.datasets.generators.text_lines import LETTERS
from seetell.datasets.rendering.render import draw_text
from seetell.models.catalogue import load_reader
from seetell.models.reader.multiscript.alphabet import ALPHABET, encode
from seetell.models.reader.multiscript.spelling import respelled
from seetell.models.reader.multiscript.train_multiscript import MultiscriptRecipe
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request, Schedule
from tests.slips import STYLE


@pytest.fixture(scope="module")
def reader():
    return load_reader("reader")


def read(reader, texts, angle=0):
    page = Image.new("L", (620, 60 + 44 * len(texts)), 255)
    for row, text in enumerate(texts):
        draw_text(page, 30, 30 + 44 * row, text, STYLE)
    return [" ".join(word.text for word in words) for words in reader.read(page.rotate(angle))]


def round_trip(text, script):
    lines = ["".join(ALPHABET[index] for index in encode(line)).split() for line in text.split("\n")]
    return "\n".join(map(" ".join, respelled(lines, script)))


@pytest.mark.parametrize(
    "texts",
    [
        ["ΚΑΦΕ ΑΘΗΝΑ", "ΝΕΡΟ 0,50", "COCA COLA 1,50", "ΣΥΝΟΛΟ 2,00", "ΜΕΤΡΗΤΑ 2,00"],
        ["ООО РОМАШКА", "КАССА 1", "Сливочное масло 189.00", "www.romashka.ru"],
        ["Рахунок № 12", "Київ, вулиця Франка", "Всього 54,00"],
        ["Cửa hàng Minh Anh", "Cà phê sữa 25.000", "Thanh toán 25.000"],
    ],
)
def test_a_page_is_read_in_its_own_script_and_its_latin_words_stay_latin(reader, texts):
    assert read(reader, texts) == texts


@pytest.mark.parametrize("angle", [0, 180])
def test_a_cyrillic_page_is_read_whichever_way_up_it_was_scanned(reader, angle):
    texts = ["Счет на оплату", "Поставщик и покупатель", "Наименование услуги", "Доставка по городу", "Всего 474,69"]
    assert {text.lower() for text in read(reader, texts, angle)} == {text.lower() for text in texts}


def test_a_three_that_was_read_as_a_letter_is_the_day_of_its_date():
    assert round_trip("Срок З января 2021 г.", "CYRILLIC") == "Срок 3 января 2021 г."


def test_a_latin_page_does_not_load_the_multiscript_recogniser():
    reader, texts = load_reader("reader"), ["Bäckerei Müller", "Crème brûlée 7.20", "Celkem k úhradě", "TOTAL 7.20"]
    assert read(reader, texts) == texts
    assert "_network" not in vars(reader._multiscript)


def test_a_script_that_only_resembles_a_known_one_comes_out_as_unknown(reader):
    text = "".join(read(reader, ["Մթերային խանութ", "Սպիտակ հաց 250", "Կարագ սերուցքային 900", "Ընդամենը 1150"]))
    assert text.count(UNKNOWN) > sum(map(str.isalpha, text))


@pytest.mark.parametrize(
    ("text", "script"),
    [
        ("ΤΙΜΗ ΜΕ ΦΠΑ / VAT NO", "GREEK"),
        ("Τηλ/Fax: IBAN AB-123", "GREEK"),
        ("Krotreck Α.Ε.\nΣΥΝΟΛΟ", "GREEK"),
        ("ΣΟΦΙΑ\nCustomer number and date\nTAX", "GREEK"),
        ("8 ΤΕΜ x 5.10", "GREEK"),
        ("12,00 B", "GREEK"),
        ("Счет\nАО «Station»", "CYRILLIC"),
        ("Счет за XII месяц с доставкой", "CYRILLIC"),
        ("Итого 1 000 руб", "CYRILLIC"),
        ("Итого\n281,16р.", "CYRILLIC"),
        ("AID:A0000003", "CYRILLIC"),
    ],
)
def test_look_alikes_follow_their_word_and_then_their_neighbours(text, script):
    assert round_trip(text, script) == text


@pytest.mark.parametrize("language", LETTERS)
def test_every_letter_of_a_language_survives_encoding(language):
    rng, first = random.Random(0), {"el": "λ", "vi": "đ"}.get(language, "д")
    script = "VIETNAMESE" if language == "vi" else unicodedata.name(first).split()[0]
    word = first + "".join(rng.sample(LETTERS[language], len(LETTERS[language])))
    for text in word, word.upper().replace("Ϋ", ""):
        assert round_trip(text, script) == text


def test_training_goes_on_from_the_shipped_weights(tmp_path):
    recipe = MultiscriptRecipe(Request("debug", init="multiscript"))
    recipe.schedule = Schedule(steps=1, rate=1e-5)
    assert train(recipe, tmp_path)["loss"] < 1.5
    assert {"model.json", "recogniser.onnx", "language.npz"} <= {path.name for path in tmp_path.iterdir()}
