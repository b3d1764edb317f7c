import random

import pytest

from seetell import Extractor
from seetell.core.corrections import Correction, Entry
from seetell.core.documents import load_pages
from seetell.core.errors import UsageError
from seetell.destination import ReviewStore
from seetell.models.pointer.adapt import AdaptRecipe
from seetell.models.training.loop import train
from seetell.models.training.recipe import Request, Schedule
from tests.slips import HEAD, SUMS, saved, slip


def receipt(number):
    return saved(slip(sums=[*SUMS, ("Zorb", f"{number}"), ("Quill", f"{number * 3 + 11}")])[0].draw())


def test_values_alone_teach_the_pointer_a_custom_field(tmp_path):
    numbers = [4821, 7310, 2654]
    for number in numbers:
        (tmp_path / f"{number}.png").write_bytes(receipt(number))
    (tmp_path / "labels.csv").write_text("Datei;Job code\n" + "".join(f"{n}.png;{n}\n" for n in numbers))
    recipe = AdaptRecipe(
        Request("debug", {"labels": str(tmp_path / "labels.csv")}, "pointer", {"columns": "Datei=file"})
    )
    recipe.shares, recipe.schedule = {"labels": 1.0}, Schedule(steps=6, rate=1e-4, warmup=1)
    train(recipe, tmp_path / "ours")
    result = Extractor(model=str(tmp_path / "ours")).extract(receipt(5932))
    assert (result.custom["job_code"].value, result.fields["total"].value) == ("5932", "24.23")


def test_one_approval_teaches_later_extractions_and_fine_tuning(tmp_path):
    store, extractor, first = ReviewStore.create(str(tmp_path), {}), Extractor(), receipt(4821)
    with pytest.raises(UsageError, match="no approved documents"):
        AdaptRecipe(Request("debug", {"labels": str(tmp_path)}, "pointer"))
    [stored] = store.add("a.png", first, [extractor.extract(first, "a.png")])
    correction = Correction(fields={"purchase_order": Entry(text="4821")}, custom={"batch": Entry(text="14474")})
    store.decide(stored.id, stored.revision, "approved", correction, pages=list(map(extractor.text, load_pages(first))))

    later = Extractor(learn_from=str(tmp_path)).extract(receipt(5932))
    assert (later.fields["purchase_order"].value, later.custom["batch"].value) == ("5932", "17807")
    assert later.vendor.name == HEAD[0]

    recipe, rng = AdaptRecipe(Request("debug", {"labels": str(tmp_path)}, "pointer")), random.Random(0)
    assert "custom.batch" in recipe.manifest.classes
    for document in (recipe.draws["labels"](rng) for _ in range(10)):
        assert [document.text(each) for each in document.labels if each.name == "vendor_name"] == [HEAD[0]]
