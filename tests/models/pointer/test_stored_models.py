"""Weights keep their meaning when the schema and the network grow."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from seetell.datasets.rendering.sheet import Generated
from seetell.models.pointer.pointer import Pointer
from tests.slips import saved, slip

ROOT = Path(__file__).parents[3]
WITH_ONE_MORE_FIELD = """
import importlib.util, sys, seetell.core
spec = importlib.util.find_spec("seetell.core.schema")
source = spec.loader.get_source(spec.name).replace(
    "_TABLE = (", '_TABLE = (Field("deposit", "amount", "amounts", "Deposit"),', 1
)
sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
exec(source, module.__dict__)
"""
EXTRACT = "import sys, seetell; print(seetell.Extractor().extract(sys.argv[1]).model_dump_json())"


def test_a_new_field_is_null_and_changes_nothing_else(tmp_path):
    (file := tmp_path / "slip.png").write_bytes(saved(slip()[0].draw()))
    before, after = (
        json.loads(subprocess.check_output([sys.executable, "-c", start + EXTRACT, file], cwd=ROOT))
        for start in ("", WITH_ONE_MORE_FIELD)
    )
    assert after["fields"].pop("deposit") is None
    assert after == before and len(after["items"]) == 3


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    """The pointer of seetell 0.1, from the repository's history."""
    folder = tmp_path_factory.mktemp("pointer")
    for name in "pointer.onnx", "calibration.json":
        shown = subprocess.run(["git", "show", f"a880416:models/pointer/weights/{name}"], cwd=ROOT, capture_output=True)
        if shown.returncode:
            pytest.skip("This checkout has no history.")
        (folder / name).write_bytes(shown.stdout)
    return folder


def found_on_the_slip(folder):
    findings = Pointer(folder).find(Generated([slip()[0]], "receipt").labelled().pages)
    fields = [findings.fields[name].text for name in ("vendor_name", "date", "total")]
    return findings.type, fields, [item["amount"].text for item in findings.items]


def test_a_pointer_of_the_first_release_still_extracts(first_release):
    wanted = "receipt", ["MAPLE STREET MARKET", "06/21/2025", "$24.23"], ["4.29", "5.50", "12.75"]
    assert found_on_the_slip(first_release) == wanted


def test_training_starts_from_it_with_the_same_classes_for_each_token(first_release, tmp_path):
    from seetell.models.pointer.train_pointer import PointerRecipe
    from seetell.models.training.recipe import Request

    recipe = PointerRecipe(Request("debug", init=str(first_release)))
    recipe.export(recipe.network(), tmp_path)
    pages = Generated([slip()[0]], "receipt").labelled().pages
    old, grown = (Pointer(folder).see(pages) for folder in (first_release, tmp_path))
    assert len(grown.classes) > len(old.classes) and list(grown.likeliest) == list(old.likeliest)
