import json
import subprocess
import sys

import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from seetell.command import run
from seetell.jobs.evaluate import evaluate


@pytest.fixture
def call(monkeypatch, capsys):
    """The exit status, the JSON object and standard error."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["evaluate.py", *map(str, arguments)])
        monkeypatch.setattr("logging.Logger.addHandler", lambda *_: None)  # it would outlive the captured stream
        with pytest.raises(SystemExit) as end:
            run(evaluate)
        out, err = capsys.readouterr()
        return end.value.code, out and json.loads(out), err

    return call


@pytest.fixture
def folder(tmp_path):
    """Twelve labels of one receipt, of which three have another total, and one of an empty file."""
    page = Canvas(str(tmp_path / "a.pdf"), (220, 200))
    rows = [("CORNER SHOP", ""), ("Room number:", "412"), ("Tea", "4.00"), ("Cake", "5.50"), ("TOTAL", "$9.50")]
    for row, (left, right) in enumerate(rows):
        page.drawString(20, 170 - 18 * row, left)
        page.drawRightString(200, 170 - 18 * row, right)
    page.save()
    (tmp_path / "empty.pdf").touch()
    records = [{"file": "a.pdf", "fields": {"total": total}} for total in ["9.5", "9.5", "9.5", "7.0"] * 3]
    (tmp_path / "labels.jsonl").write_text("\n".join(map(json.dumps, [*records, {"file": "empty.pdf"}])))
    return tmp_path


def test_it_prints_figures_lists_misses_and_draws_the_plot(call, folder):
    status, report, errors = call("labels", folder, "--errors", "--floor", "total=75", "--plot", folder / "plot.png")
    assert (status, report["documents"], report["failed"], report["figures"]["total"]) == (0, 13, 1, 75)
    assert "total: '9.50', not '7.0' [a.pdf]" in errors and "save it again. [empty.pdf]" in errors
    assert sum(each["count"] for each in report["calibration"]["fields"]["bins"]) == 12
    assert Image.open(folder / "plot.png").format == "PNG"


@pytest.mark.parametrize("floor", ["total=75.1", "totl=1"])
def test_a_figure_below_its_floor_or_absent_ends_with_status_1(call, folder, floor):
    status, report, errors = call("labels", folder, "--floor", floor)
    assert (status, report["figures"]["total"]) == (1, 75)
    assert "its floor is" in errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sroie", "Name the set's folder"),
        ("cord {}", "Name one CORD split"),
        ("wildreceipt {}", "no WildReceipt split"),
        ("labels {} --reading", "no transcripts"),
        ("labels {} --held-out", "are for sroie"),
        ("labels {} --floor total=high", "A floor is a percentage"),
        ("labels {} --plot {}/absent/a.png", "a folder that exists"),
    ],
)
def test_a_wrong_call_says_what_to_do(call, folder, arguments, message):
    status, _, errors = call(*(part.format(folder) for part in arguments.split()))
    assert status == 2 and message in errors


def test_questions_are_scored_by_anls(call, folder):
    asked = [("What is the room number?", "412"), ("Who is the captain?", "Ahab")]
    data = [{"questionId": n, "image": "a.pdf", "question": q, "answers": [a]} for n, (q, a) in enumerate(asked)]
    (folder / "val_v1.0.json").write_text(json.dumps({"data": data}))
    assert call("docvqa", folder)[1]["figures"] == {"anls": 50, "answered": 50}


@pytest.mark.parametrize(
    ("options", "figure"), [([], "fields_f1"), (["--perfect-reading"], "fields_f1"), (["--reading"], "lines_read")]
)
def test_generated_documents_are_scored_from_pictures_or_words(call, options, figure):
    status, report, _ = call("generated", "--count", 2, "--floor", f"{figure}=40", *options)
    assert (status, report["documents"], report["failed"]) == (0, 2, 0)


def test_on_one_machine_it_does_not_import_ray(folder):
    command = [sys.executable, "-X", "importtime", "-m", "seetell.jobs.evaluate", "labels", folder, "--every", "20"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    modules = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "onnxruntime" in modules and not modules & {"ray", "torch"}


def test_on_a_cluster_it_gives_the_same_figures(call, folder, submit):
    done = submit("python", "jobs/evaluate.py", "labels", folder)
    assert done.returncode == 0, done.stdout
    (line,) = [line for line in done.stdout.splitlines() if line.startswith('{"set"')]
    assert json.loads(line) == call("labels", folder)[1]
