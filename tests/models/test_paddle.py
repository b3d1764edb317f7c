import shutil
import socket
import sys
from importlib.util import find_spec
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from benchmarks.paddle_folder import paddle_folder
from seetell.core.errors import UsageError
from seetell.core.geometry import Transform
from seetell.core.text import UNKNOWN
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.sheet import Generated, Sheet
from seetell.datasets.rendering.typefaces import Face
from seetell.models.paddle import reader as paddle
from seetell.models.paddle.reader import PaddleReader
from seetell.models.paddle.scripts import hub_models

STYLE = Style(Face(str(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"))), 28)


@pytest.fixture(scope="module")
def contacts():
    """Every attempt to reach an address while these tests run. None gets through."""
    seen = []

    def refuse(*args, **_):
        seen.append(args)
        raise OSError("no network")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket, "getaddrinfo", refuse)
        patch.setattr(socket.socket, "connect", refuse)
        yield seen


@pytest.fixture(scope="module")
def folder(tmp_path_factory, contacts):
    if not find_spec("paddleocr") or not find_spec("rapidocr"):
        pytest.skip("needs the `paddle` extra, and rapidocr for its model files")
    paddle_folder(folder := tmp_path_factory.mktemp("paddle"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PADDLE_PDX_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setattr(paddle, "DETECTED_PIXELS", (100_000, 2_000_000))
        yield folder


@pytest.fixture(scope="module")
def reader(folder):
    return PaddleReader(folder)


@pytest.mark.parametrize("degrees", [0, 8, 90, 180, 270])
def test_words_come_whole_with_their_polygons_at_any_turn(reader, contacts, degrees):
    sheet = Sheet(420, 420)
    sheet.write(50, 120, "Café crème 4,50", STYLE)
    sheet.write(50, 190, "Total due $1,217.80", STYLE)
    turn = Transform.shift(-210, -210).then(Transform.turn(np.radians(degrees))).then(Transform.shift(210, 210))
    lines = reader.read(turn.warp(sheet.draw(), (420, 420), 255).convert("RGB"))
    found = {word.text: word for line in lines for word in line}
    printed = [word for line in Generated([sheet], "receipt").labelled().pages[0].lines for word in line.words]
    assert (len(lines), set(found)) == (2, {word.text for word in printed})
    for word in printed:
        assert np.abs(found[word.text].polygon - turn(word.polygon)).max() < 0.5 * STYLE.size
        assert 0.3 < found[word.text].confidence <= 1
    assert not contacts


def test_a_script_that_the_recogniser_lacks_comes_out_as_unknown_and_is_not_dropped(reader):
    sheet = Sheet(420, 300)
    for row, text in enumerate(["Благодарим", "для жилья", "бюджет фирмы", "Total 4,50"]):
        sheet.write(40, 40 + 60 * row, text, STYLE)
    texts = [word.text for line in reader.read(sheet.draw().convert("RGB")) for word in line]
    assert "4,50" in texts
    assert sum(UNKNOWN in text for text in texts) == 3


def test_the_locales_script_chooses_the_recogniser():
    chosen = {locale: hub_models(locale)[1] for locale in ("de", "ja", "zh_TW", "ru", "uk_UA", "el", "ko", "sr_Latn")}
    assert chosen["de"] == chosen["ja"] == chosen["zh_TW"] == chosen["sr_Latn"] == hub_models(None)[1]
    assert chosen["ru"] == chosen["uk_UA"] == "PaddlePaddle/cyrillic_PP-OCRv5_mobile_rec_onnx"
    assert "/el_" in chosen["el"] and "/korean_" in chosen["ko"]
    with pytest.raises(UsageError, match="no model for the script"):
        hub_models("he")


def test_a_blank_page_has_no_lines(reader):
    assert reader.read(Image.new("RGB", (200, 100), "white")) == []


def test_without_a_folder_the_models_come_from_the_hub_alone(folder, reader, contacts, monkeypatch):
    hub = dict(zip(hub_models(None), (folder / "det", folder / "rec"), strict=True))
    monkeypatch.setattr("huggingface_hub.snapshot_download", hub.pop)
    assert PaddleReader().name == reader.name
    assert not hub and not contacts


def test_a_folder_without_a_detector_is_refused_and_nothing_is_downloaded(folder, contacts, tmp_path):
    shutil.copytree(folder / "rec", tmp_path / "rec")
    with pytest.raises(UsageError, match="It has: PP-OCRv6_small_rec"):
        PaddleReader(tmp_path)
    assert not contacts


def test_a_damaged_model_is_refused(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    (tmp_path / "det/inference.onnx").write_bytes(b"cut short")
    with pytest.raises(UsageError, match="cannot load the models"):
        PaddleReader(tmp_path)


def test_without_the_library_the_message_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "paddleocr", None)
    with pytest.raises(UsageError, match=r"\.\[paddle\]"):
        PaddleReader()
