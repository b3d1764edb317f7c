import random

import numpy as np
import onnxruntime
import pytest
import torch
from torch.nn import functional

from seetell.models.reader import ctc
from seetell.models.reader.alphabet import ALPHABET, encode
from seetell.models.reader.reader import RECOGNISERS
from seetell.models.reader.strips import HEIGHT, pack
from seetell.models.reader.train_detector import FILE, DetectorRecipe
from seetell.models.reader.train_recogniser import RecogniserRecipe
from seetell.models.runtime import locate
from seetell.models.training.recipe import Request
from tests.slips import slip


def sample(text, width, cased=True):
    return ctc.Sample(np.zeros((HEIGHT, width), np.uint8), encode(text), cased)


@pytest.mark.parametrize("seed", range(5))
def test_a_rows_loss_is_the_sum_of_its_lines_losses(seed):
    rng = random.Random(seed)
    row = [sample("".join(rng.choices("aab1", k=rng.randint(0, 4))), rng.randint(40, 70)) for _ in range(3)]
    batch, logits = ctc.collate([row], 256), torch.randn(1, 64, len(ALPHABET), generator=torch.manual_seed(seed))
    apart = 0
    for line, place in zip(row, pack([line.crop for line in row])[1], strict=True):
        logs, classes = logits[0, place, None].log_softmax(2), torch.tensor([line.classes], dtype=torch.long)
        apart += functional.ctc_loss(logs, classes, [len(logs)], [len(line.classes)], reduction="sum")
    whole = ctc.loss(ctc.scored(logits, batch), batch) * batch["lengths"].sum()
    assert whole.item() == pytest.approx(apart.item(), rel=1e-4)


def test_small_letters_are_right_for_an_upper_case_transcript_only():
    batch = ctc.collate([[sample("A", 4, cased=False), sample("A", 4)]], 20)
    logits = 20.0 * functional.one_hot(torch.tensor([encode("a" * 5)]), len(ALPHABET))
    assert ctc.compared(ctc.scored(logits, batch), batch) == [("A", "A"), ("a", "A")]


@pytest.mark.parametrize("size", RECOGNISERS)
def test_the_shipped_file_reads_in_8_bits_what_its_weights_read_exactly(size):
    recipe = RecogniserRecipe(Request("debug", init="reader"))
    strip = torch.cat([recipe.draw(step, 0)["strips"] for step in range(4)]).float()
    exact = recipe.network()[size].eval()(strip).argmax(2).numpy()
    rounded = onnxruntime.InferenceSession(locate("reader") / RECOGNISERS[size]).run(None, {"strip": strip.numpy()})
    assert (rounded[0].argmax(2) == exact).mean() > 0.985


def test_the_shipped_detector_finds_in_8_bits_the_lines_that_its_weights_find_exactly():
    recipe = DetectorRecipe(Request("debug", init="reader"))
    page = torch.cat([recipe.draw(step, 0)["pages"] for step in range(3)])
    exact = recipe.network().eval()(page)[0].detach().numpy() > 0
    rounded = onnxruntime.InferenceSession(locate("reader") / FILE).run(None, {"page": page.numpy()})[0] > 0
    assert (exact & rounded).sum() > 0.9 * (exact | rounded).sum() > 0


def test_unlabelled_pictures_give_lines_to_learn_from(tmp_path):
    slip()[0].draw().save(tmp_path / "slip.png")
    patches = RecogniserRecipe(Request("debug", {"pictures": str(tmp_path)})).real["pictures"]
    assert "88 Maple Street" in [patch.text for patch in patches]
