import json

import pytest

from seetell.core.errors import UsageError
from seetell.datasets.public.docvqa import Question, load_docvqa


def test_a_split_loads_with_or_without_answers_and_missing_pages_are_named(tmp_path):
    row = {"questionId": 2, "question": "Who?", "image": "documents/a.png"}
    split, page = tmp_path / "val_v1.0.json", tmp_path / "documents/a.png"
    split.write_text(json.dumps({"data": [row, row | {"questionId": 1, "answers": ["Me", "me"]}]}))
    with pytest.raises(UsageError, match=r"missing, such as .*a\.png"):
        load_docvqa(tmp_path)
    page.parent.mkdir()
    page.touch()
    expected = [Question(1, page, "Who?", ("Me", "me")), Question(2, page, "Who?", ())]
    assert load_docvqa(tmp_path) == load_docvqa(split) == expected
    split.write_text("[]")
    with pytest.raises(UsageError, match="no DocVQA split"):
        load_docvqa(split)
