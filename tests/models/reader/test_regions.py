import numpy as np
import pytest
from scipy import ndimage

from seetell.models.reader.regions import labelled, runs_of


@pytest.mark.parametrize("seed", range(20))
def test_regions_are_scipys(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(rng.integers(1, 40, 2)) < rng.uniform(0.2, 0.8)
    assert (labelled(mask) == ndimage.label(mask)[0]).all()
    rows, columns, _ = runs_of(mask).cells()
    assert np.array_equal((rows, columns), np.nonzero(mask))


@pytest.mark.parametrize("fill", [False, True])
def test_a_blank_mask_has_no_region_and_a_full_one_has_one(fill):
    assert (labelled(np.full((3, 5), fill)) == fill).all()
