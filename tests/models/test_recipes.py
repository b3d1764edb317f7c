import random

import numpy as np
import pytest
import torch

from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.models.pointer import targets
from seetell.models.pointer.train_pointer import PointerRecipe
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
        assert np.isfinite(train(recipe, tmp_path)["loss"])
        (tmp_path / "training.safetensors").unlink()
    result = Extractor(reader=str(tmp_path), model=str(tmp_path)).extract(saved(slip()[0].draw()))
    assert result.fields["total"].value == "24.23"


def test_the_exported_file_computes_what_the_network_does_at_any_size(tmp_path):
    recipe = DetectorRecipe(Request("debug", init="reader"))
    network, page = recipe.network().eval(), torch.randn(1, 1, 96, 160, generator=torch.manual_seed(0))
    recipe.export(network, tmp_path)
    for exported, own in zip(Network(tmp_path / "detector.onnx")(page=page.numpy()), network(page), strict=True):
        assert exported == pytest.approx(own.detach().numpy(), abs=0.02)


def test_padding_changes_nothing_that_the_pointer_says_of_a_document():
    recipe = PointerRecipe(Request("debug", init="pointer"))
    network, examples = recipe.network(), recipe.examples(random.Random(0))
    assert len({len(example["pieces"]) for example in examples}) > 1
    classes, links, kinds = network.together(*targets.inputs(targets.collate(examples)))
    for number, example in enumerate(examples):
        count, alone = len(example["pieces"]), network(*(example[name] for name in targets.INPUTS))
        together = classes[number, :count], links[number, :count, :count], kinds[number]
        torch.testing.assert_close(together, alone, atol=1e-3, rtol=1e-3)


def test_training_goes_on_from_a_pointer_of_any_depth_but_resumes_only_its_own(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("seetell.models.pointer.train_pointer.DEPTH", 2)
        train(PointerRecipe(Request("debug")), tmp_path)
    assert len(PointerRecipe(Request("debug", init=str(tmp_path))).network().blocks) == 2
    with pytest.raises(UsageError, match="--init"):
        train(PointerRecipe(Request("debug")), tmp_path)
