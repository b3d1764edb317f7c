import json
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from tests.batches import FIRST, TAXI, pdf
from tests.slips import slip

EXAMPLES = Path(__file__).parent.parent / "examples"


def seetell(*arguments, before=""):
    script = f"import sys\n{before}\nfrom seetell.cli import main\nmain()"
    return subprocess.run([sys.executable, "-P", "-c", script, *map(str, arguments)], capture_output=True, text=True)


def without(*modules):
    return f"sys.modules.update(dict.fromkeys({modules!r}))"


def test_the_examples_are_extracted_rightly_without_torch_or_ray():
    done = seetell("extract", "--json", EXAMPLES / "files", before=without("torch", "ray", "faker", "matplotlib"))
    results = {Path(result["source"]).name: result for result in map(json.loads, done.stdout.splitlines())}
    labels = [json.loads(line) for line in (EXAMPLES / "labels.jsonl").read_text().splitlines()]
    assert (done.returncode, len(results)) == (0, len(labels))
    for label in labels:
        result = results[label["file"]]
        assert {name: result["fields"][name]["value"] for name in label["fields"]} == label["fields"]
        assert [item["amount"]["value"] for item in result["items"]] == label["items"]


def test_a_bad_file_fails_alone_with_status_1(tmp_path):
    slip()[0].draw().save(tmp_path / "good.png")
    (tmp_path / "bad.pdf").write_text("<html>Sign in</html>")
    done = seetell("extract", "--json", tmp_path / "bad.pdf", tmp_path / "gone.jpg", tmp_path / "good.png")
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["failed", "failed", "ok"]
    assert done.returncode == 1


def test_a_folder_goes_to_a_workbook_without_ray_and_what_is_skipped_is_named(tmp_path):
    (inbox := tmp_path / "in").mkdir()
    (inbox / "batch.pdf").write_bytes(pdf(FIRST, TAXI))
    (inbox / "cut.pdf").write_bytes(pdf(FIRST)[:500])
    (inbox / "notes.txt").write_text("Call the printer.")
    done = seetell("extract", inbox, "--to", tmp_path / "march.xlsx", before=without("ray"))
    assert (done.returncode, done.stdout[:11]) == (1, "3 documents")
    assert f"Skipped {inbox / 'notes.txt'}" in done.stderr and f"Failed: {inbox / 'cut.pdf'}" in done.stderr
    cells = {cell for sheet in openpyxl.load_workbook(tmp_path / "march.xlsx") for row in sheet.values for cell in row}
    assert {f"{inbox / 'batch.pdf'}#2", str(inbox / "notes.txt"), 1608, 19.4} <= cells


def test_tables_show_a_documents_text_as_text(tmp_path):
    slip()[0].draw().save(file := tmp_path / "[red]a\x1b[2J.png")
    extracted, read = seetell("extract", file).stdout, seetell("read", file).stdout
    assert "[red]a" in extracted and "\x1b" not in extracted
    assert "gross 24.23" in extracted and "receipt, confidence" in extracted and "Ground coffee    12.75" in read


def test_a_wrong_call_ends_with_status_2_and_a_message():
    for option in "--locale=klingon", "--field=room", "--model=nope", "--learn-from=nowhere", "--vendors=gone.csv":
        done, word = seetell("extract", EXAMPLES / "files", option), option.partition("=")[2]
        assert (done.returncode, done.stdout) == (2, "")
        assert word in done.stderr and "Traceback" not in done.stderr


def test_a_question_before_its_file_is_told_the_order():
    done = seetell("ask", "What is the total?", EXAMPLES / "files/kassenbon.jpg")
    assert done.returncode == 2 and "the file and then the question" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "shown"), [("--help", "serve"), ("extract --help", "--locale"), ("--version", "seetell ")]
)
def test_help_loads_no_runtime(arguments, shown):
    done = seetell(*arguments.split(), before=without("torch", "ray", "onnxruntime"))
    assert (done.returncode, shown in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "call", ["finetune --labels labels.csv", "synthesize receipts --out set", "generate_qa --out set"]
)
def test_a_job_without_the_train_extra_says_how_to_install_it(call, tmp_path):
    job, *arguments = call.split()
    script = f"import runpy, sys; {without('torch', 'faker')}; runpy.run_module('seetell.jobs.{job}', None, '__main__')"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2 and 'pip install ".[train]"' in done.stderr and "Traceback" not in done.stderr
