"""Each `debug` recipe's first losses, so that a change to a network, a loss or the loop cannot pass unnoticed.

The pages are noise and typed text, which no typeface or generator changes. After a change that is meant, copy the new
curve from the failure's message.
"""

import numpy as np
import pytest
import torch
from PIL import Image

from seetell.core.geometry import rectangle
from seetell.core.marks import KINDS, Mark
from seetell.core.result import Region
from seetell.core.text import Span
from seetell.datasets.haur.pages import MarkedPage
from seetell.datasets.labels import Label, LabelledDocument
from seetell.datasets.questions.drawing import Question
from seetell.models.answerer import examples
from seetell.models.answerer.train_answerer import AnswererRecipe
from seetell.models.marks import strips as marks_strips
from seetell.models.marks.train_marks import MarksRecipe
from seetell.models.ocr_mix.train_ocr_mix import OcrMixRecipe
from seetell.models.pointer.train_pointer import PointerRecipe
from seetell.models.reader import ctc
from seetell.models.reader.alphabet import encode
from seetell.models.reader.strips import HEIGHT
from seetell.models.reader.train_detector import DetectorRecipe
from seetell.models.reader.train_recogniser import RecogniserRecipe
from seetell.models.stnet import scenes
from seetell.models.stnet.batches import Scene
from seetell.models.stnet.pretrain import PretrainRecipe
from seetell.models.training import curves
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request
from tests.core.pages import typed

PAGE = typed("Corner Shop\nTea  4.50\nTotal  4.50")
TOTAL = PAGE.lines[-1]
AT_TOTAL = [Span(1, len(PAGE.lines) - 1, 0, 4)]
DOCUMENT = LabelledDocument([PAGE], "receipt", [Label("total", AT_TOTAL)])


def noise(*shape):
    return np.random.RandomState(0).randint(256, size=shape, dtype=np.uint8)


def floats(*shape):
    return torch.from_numpy(noise(*shape) / np.float32(255))


class Detector(DetectorRecipe):
    def batch(self, rng):
        return {"pages": floats(2, 1, 64, 64), "truth": floats(2, 7, 32, 32)}


class Recogniser(RecogniserRecipe):
    def batch(self, rng):
        return ctc.collate([[ctc.Sample(noise(HEIGHT, 100), encode("Total 4.50"), True)]], 128)


class Marks(MarksRecipe):
    def batch(self, rng):
        return {"strips": floats(1, marks_strips.HEIGHT, 128, 3), "truth": floats(1, len(KINDS), 32).round()}


class STNet(PretrainRecipe):
    def scenes(self, rng):
        samples = [scenes.vqa_sample("Total?", TOTAL.text, TOTAL.polygon)]
        return [Scene(Image.fromarray(noise(64, 128)), samples)]


class OcrMix(OcrMixRecipe):
    def __init__(self, request):
        super().__init__(request)
        self.source = self

    def page(self, rng, split):
        mark = Mark(kind="box", text="Tea", confidence=1, regions=[Region(page=1, polygon=rectangle(0, 20, 30, 36))])
        return "box", MarkedPage(Image.fromarray(noise(64, 128, 3)), list(PAGE.lines), [mark])

    def texts(self):
        return [line.text for line in PAGE.lines]


class Pointer(PointerRecipe):
    def document(self, rng):
        return DOCUMENT


class Answerer(AnswererRecipe):
    def batch(self, rng):
        asked = [Question("How much was it?", [AT_TOTAL])]
        paraphrases = [(Question("How much was it?", [], "total"), "Total"), (Question("Who sold it?", []), "Shop")]
        return examples.example(rng, DOCUMENT, asked) | examples.paraphrase_example(paraphrases)


PINNED = {
    Answerer: [2.586, 2.491],
    Detector: [7.542, 7.109, 6.8, 6.506],
    Recogniser: [14.648, 8.985, 5.701, 3.778],
    Marks: [20.591, 19.22, 17.884, 16.569],
    STNet: [11.881, 11.319, 10.874, 10.483],
    OcrMix: [7.856, 6.982, 6.257, 5.657],
    Pointer: [2.445, 1.453, 0.824, 0.531],
}


@pytest.mark.parametrize("kind", PINNED)
def test_the_first_losses_are_as_pinned(kind, tmp_path, monkeypatch):
    recipe, losses = kind(Request("debug", {"novels": "unread"} if "novels" in kind.formats else {})), []
    recipe.best_by, recipe.validate, recipe.export = None, lambda network: {}, lambda network, folder: None
    monkeypatch.setattr(curves, "write", lambda folder, step, curve, *_: losses.extend(each["loss"] for each in curve))
    train(recipe, tmp_path)
    assert losses == pytest.approx(PINNED[kind], rel=0.01), f"{kind.__name__}: {[round(loss, 3) for loss in losses]},"
