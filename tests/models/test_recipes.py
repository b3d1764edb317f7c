import random

import numpy as np
import torch

from seetell import Extractor
from seetell.models.pointer import targets
from seetell.models.pointer.features import INPUTS
from seetell.models.pointer.train_pointer import PointerRecipe
from seetell.models.reader.detection import standardise
from seetell.models.reader.train_detector import DetectorRecipe
from seetell.models.reader.train_recogniser import RecogniserRecipe
from seetell.models.runtime import Network
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request, Schedule
from tests.slips import saved, slip


def test_training_goes_on_from_the_shipped_weights_into_a_folder_that_extracts(tmp_path):
    for kind, init in (DetectorRecipe, "reader"), (RecogniserRecipe, "reader"), (PointerRecipe, "pointer"):
        recipe = kind(Request("debug", init=init))
        recipe.schedule = Schedule(steps=1, rate=1e-5)
        assert np.isfinite(train(recipe, tmp_path / init)["loss"])
        (tmp_path / init / "training.safetensors").unlink()
    result = Extractor(reader=str(tmp_path / "reader"), model=str(tmp_path / "pointer")).extract(
        saved(slip()[0].draw())
    )
    assert result.fields["total"].value == "24.23"


def test_the_exported_detector_finds_what_the_network_does_at_any_size(tmp_path):
    recipe = DetectorRecipe(Request("debug", init="reader"))
    network = recipe.network().eval().requires_grad_(False)
    recipe.export(network, tmp_path)
    for box in (0, 160, 512, 352), (0, 0, 384, 96):
        page = standardise(slip()[0].draw().convert("L").crop(box))[None, None]
        cores, *others = Network(tmp_path / "detector.onnx")(page=page)
        own_cores, *own_others = (own.numpy() for own in network(torch.from_numpy(page)))
        # The file computes in 8 bits, which clips the scores far from any text, but finds the same lines.
        assert ((cores > 0) & (own_cores > 0)).sum() > 0.95 * ((cores > 0) | (own_cores > 0)).sum()
        for exported, own in zip(others, own_others, strict=True):
            assert np.abs(exported - own).mean() < 0.15 * own.std()


def test_padding_changes_nothing_that_the_pointer_says_of_a_document():
    recipe = PointerRecipe(Request("debug", init="pointer"))
    network, rng = recipe.network().eval(), random.Random(0)
    examples = [targets.example(rng, recipe.document(rng), recipe.manifest) for _ in range(2)]
    assert len({len(example["pieces"]) for example in examples}) > 1
    together = network.together(*targets.inputs(targets.collate(examples)))
    for number, example in enumerate(examples):
        for padded, alone in zip(together, network(*(example[name] for name in INPUTS)), strict=True):
            torch.testing.assert_close(padded[number][tuple(map(slice, alone.shape))], alone, atol=1e-3, rtol=1e-3)
