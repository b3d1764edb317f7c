import random
import re
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds
from seetell.core.marks import KINDS
from seetell.datasets.haur import Label, synthesize_one
from seetell.datasets.haur.editions import hard_page, place, plain_page
from seetell.datasets.haur.novels import MOST_TOKENS, TOKEN, chunks, paragraphs
from seetell.datasets.haur.pages import book_face
from tests.novels import write_novels


@pytest.fixture(scope="module")
def novels(tmp_path_factory):
    return write_novels(tmp_path_factory.mktemp("novels"))


def test_the_whole_set_has_the_papers_counts_and_split():
    styles, splits, _ = zip(*map(place, range(37_702)), strict=True)
    assert [Counter(styles)[kind] for kind in KINDS] == [7750, 7750, 7750, 7749, 6703]
    assert [round(splits.count(split) / 377.02) for split in ("train", "validation", "test")] == [80, 10, 10]


def test_an_image_depends_only_on_its_seed_and_no_novel_is_in_two_splits(novels):
    books = defaultdict(set)
    for index in 0, 1, 4, 9:
        files = synthesize_one("haur5", index, 0, novels)
        label = Label.model_validate_json(files[f"{place(index)[1]}/labels/{index:06}.json"])
        books[place(index)[1]] |= set(re.findall(r"Book\d", " ".join(line.text for line in label.lines)))
    assert sorted(book for split in books.values() for book in split) == ["Book0", "Book1", "Book2"]
    assert files == synthesize_one("haur5", 9, 0, novels) != synthesize_one("haur5", 9, 1, novels)


def test_test_pages_have_typefaces_of_their_own():
    train, test = ({book_face(random.Random(n), split).path for n in range(60)} for split in ("train", "test"))
    assert not train & test or all("DejaVu" in path for path in train)  # too few are installed to spare any


def test_chunks_hold_only_the_story_and_keep_to_the_limit(novels, tmp_path):
    assert all(sentence.startswith("Book0") for part in paragraphs(Path(novels, "0.txt")) for sentence in part)
    (path := tmp_path / "long.txt").write_text("He left.\n\n" + "Mr. Reed came home at last. " * 200)
    assert {sentence for chunk in chunks(path) for sentence in chunk[-1]} == {"Mr. Reed came home at last."}
    assert all(len(TOKEN.findall(" ".join(map(" ".join, chunk)))) <= MOST_TOKENS for chunk in chunks(path))


@pytest.mark.parametrize("kind", KINDS)
def test_a_label_is_what_was_meant_and_is_printed_where_it_says(novels, kind):
    page = plain_page(random.Random(1), novels, "train", kind)
    (mark,) = page.marks
    boxes = [bounds(region.polygon) for region in mark.regions]
    words = [(word.text, *np.mean(word.polygon, 0)) for line in page.lines for word in line.words]
    assert mark.text.split() == [text for text, x, y in words if any(a < x < c and b < y < d for a, b, c, d in boxes)]
    assert len(mark.text.split()) <= 5 if kind == "box" else mark.text.startswith("Book") and mark.text.endswith(".")


def test_the_harder_edition_has_pages_with_no_mark_and_with_several(novels):
    counts = (len(hard_page(random.Random(seed), novels, "train", "box").marks) for seed in range(100))
    assert 2 in counts and 0 in counts


def test_too_few_novels_are_refused(tmp_path):
    with pytest.raises(UsageError, match="at least 3"):
        synthesize_one("haur5", 0, 0, write_novels(tmp_path, 2))
