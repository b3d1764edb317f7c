import random

import numpy as np
import pytest

from seetell.core.errors import UsageError
from seetell.models.line_kinds import KINDS, is_brand, line_kinds
from seetell.models.pointer.candidates import candidates
from seetell.models.pointer.fit_ranking import fit_ranker, with_shares
from seetell.models.pointer.name_measures import name_measures
from seetell.models.pointer.pointer import Pointer
from seetell.models.pointer.ranking import FILE, Ranker
from seetell.models.runtime import locate
from tests.core.pages import typed

PAGE = """Quorvale Joinery Ltd
Stairs and windows made to measure
3 Kiln Road, Ripon
www.quorvalejoinery.co.uk

Invoice 4471                Date 3 May 2025
Bill to
Ashgrove Homes Ltd

Oak handrail                 120.00
Total                        120.00"""


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Quorvale Joinery Ltd", "company"),
        ("Please keep this ticket", "notice"),
        ("Accounts Receivable Department", "department"),
        ("14 Kiln Road", "place"),
    ],
)
def test_a_line_is_known_by_its_words(text, kind):
    assert KINDS[line_kinds(text).argmax()] == kind


def test_a_well_known_business_is_known_and_an_invented_one_is_not():
    assert is_brand("lufthansa") and not is_brand("quorvale")


def test_the_shipped_ranker_has_a_weight_for_each_measure_and_favours_the_whole_name(monkeypatch):
    monkeypatch.setattr("seetell.models.pointer.candidates.UNTHINKABLE", -1)  # The network has no doubt on this page.
    pointer = Pointer(locate("pointer"))
    seen = pointer.see([typed(PAGE)])
    names = candidates(seen, "vendor_name")
    assert pointer.ranker.weights.keys() == name_measures(seen, names)[0].keys()
    assert len(names) > 3
    assert names[pointer.ranker.opinions(seen, names)[:, 1].argmax()].text == "Quorvale Joinery Ltd"


def test_fitting_finds_the_measure_and_the_opinion_that_tell():
    rng = random.Random(0)
    right = [[place == 0 for place in rng.sample(range(4), 4)] for _ in range(60)]
    ranker = fit_ranker([([{"telling": is_it, "noise": rng.random()} for is_it in each], each) for each in right])
    assert ranker.weights["telling"] > 2 > abs(ranker.weights["noise"])
    opinions = [(np.array([[rng.gauss(0, 2), 2.0 * is_it, 1] for is_it in each]), each) for each in right]
    by_network, own, _ = with_shares(ranker, opinions).shares
    assert own > 1 and abs(by_network) < 0.4


def test_a_folder_without_a_ranker_takes_the_shipped_one_and_a_later_format_is_refused(tmp_path):
    assert Ranker.read(tmp_path) == Ranker.read(locate("pointer"))
    (tmp_path / FILE).write_text('{"format": 2}')
    with pytest.raises(UsageError, match="later seetell"):
        Ranker.read(tmp_path)
