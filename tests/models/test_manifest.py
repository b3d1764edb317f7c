import json
import shutil

import pytest
import torch
from torch import nn

from seetell import Extractor
from seetell.core.errors import UsageError
from seetell.models import catalogue, manifest
from seetell.models.manifest import digest, read_manifest
from seetell.models.reader import alphabet, train_recogniser
from seetell.models.runtime import locate
from seetell.models.training.growth import grow_head, grow_inputs
from seetell.models.training.recipe import Request
from tests.slips import saved, slip


@pytest.mark.parametrize("kind", catalogue.KINDS)
def test_every_kind_ships_weights_whose_manifest_names_it(kind):
    assert read_manifest(locate(kind), catalogue.KINDS).kind == kind


@pytest.mark.parametrize(
    ("file", "kind", "classes", "letters"),
    [
        ("pointer.onnx", "pointer", 79, 0),
        ("recogniser.onnx", "reader", 0, 234),
        ("marks.onnx", "marks", 5, 0),
        ("stnet.json", "stnet", 79, 0),
        ("ocr-mix.json", "ocr-mix", 0, 0),
    ],
)
def test_a_folder_of_the_first_release_gets_its_manifest_and_is_left_as_it_is(tmp_path, file, kind, classes, letters):
    (tmp_path / file).touch()
    found = read_manifest(tmp_path, kind)
    assert (len(found.classes), len(found.alphabet)) == (classes, letters)
    assert [path.name for path in tmp_path.iterdir()] == [file]


def test_a_reader_of_the_first_release_reads_as_before(tmp_path):
    shutil.copytree(locate("reader"), tmp_path / "old", ignore=shutil.ignore_patterns(manifest.FILE))
    picture = saved(slip()[0].draw())
    assert Extractor(reader=str(tmp_path / "old")).read(picture).lines == Extractor().read(picture).lines


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no model.json"),
        ("[", "damaged"),
        ('{"format": 99}', "later"),
        ('{"format": 1, "kind": "marks"}', "kind"),
    ],
)
def test_a_folder_that_is_not_the_model_wanted_names_the_cause(tmp_path, content, cause):
    if content:
        (tmp_path / manifest.FILE).write_text(content)
    with pytest.raises(UsageError, match=cause):
        catalogue.load_model(str(tmp_path))


def test_the_digest_covers_every_file_of_the_model_and_none_of_its_training_run(tmp_path):
    def after_writing(name):
        (tmp_path / name).write_text(json.dumps(name))
        return digest(tmp_path)

    model = [after_writing(name) for name in ("pointer.onnx", "model.json", "calibration.json")]
    assert len(set(model)) == 3
    assert {after_writing(name) for name in ("run.json", "training.safetensors", "README.md")} == {model[-1]}


def test_a_grown_layer_gives_each_known_name_its_old_output():
    old, new, x = nn.Linear(3, 2), nn.Linear(4, 3), torch.randn(50, 4, generator=torch.manual_seed(0))
    weights = {f"layer.{name}": value for name, value in old.state_dict().items()}
    grow_head(weights, "layer", ["total", "date"], ["date", "bic", "total"])
    grow_inputs(weights, "layer", ["x", "y"], ["y", "bold", "x"], unnamed=1)
    nn.ModuleDict({"layer": new}).load_state_dict(weights)
    torch.testing.assert_close(new(x)[:, [2, 0]], old(x[:, [0, 3, 1]]))
    assert 1 not in new(x).argmax(1)


def test_a_new_letter_changes_nothing_that_the_shipped_weights_read(tmp_path, monkeypatch):
    picture = saved(slip(head=["מכולת השכונה", "רחוב הנביאים חמש", "תודה שקניתם אצלנו"] * 3)[0].draw())
    before = Extractor().read(picture)
    grown = alphabet.ALPHABET.replace("à", "שà")
    for module in alphabet, train_recogniser:
        monkeypatch.setattr(module, "ALPHABET", grown)
    monkeypatch.setattr(alphabet, "CLASSES", {char: index for index, char in enumerate(grown)})
    assert Extractor().read(picture).lines == before.lines
    assert [check.passed for check in Extractor().extract(picture).checks if check.name == "script_known"] == [False]

    # Training from them starts with the same reading too, in a folder that has the new letter.
    shutil.copytree(locate("reader"), tmp_path, dirs_exist_ok=True)
    recipe = train_recogniser.RecogniserRecipe(Request("debug", init="reader"))
    recipe.export(recipe.network(), tmp_path)
    assert read_manifest(tmp_path, "reader").alphabet == grown
    lines = Extractor(reader=str(tmp_path)).read(picture).lines
    assert [line.text for line in lines[-10:]] == [line.text for line in before.lines[-10:]]
