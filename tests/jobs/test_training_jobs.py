import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
import requests
from PIL import Image, ImageDraw
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from seetell import Extractor
from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.jobs import manifest
from seetell.jobs.training import files, plan
from seetell.jobs.training.job import run_training
from seetell.models.catalogue import KINDS
from seetell.models.stnet.pretrain import PretrainRecipe
from seetell.models.training.loop import train
from seetell.models.training.recipe import Recipe, Request
from tests.conftest import ROOT, free_port


@pytest.mark.parametrize(
    ("job", "model", "request_", "cause"),
    [
        ("pretrain", "donut", Request(), "no model 'donut'. It has: reader, .*pointer"),
        ("pretrain", "reader", Request("paper"), "no preset 'paper'. It has: gpu, compact, debug"),
        ("pretrain", "pointer", Request(data={"cord": "."}), "no data format 'cord'"),
        ("pretrain", "stnet", Request(options={"lambda": "1"}), "no option 'lambda'"),
        ("pretrain", "stnet", Request(data={"tvg": "nowhere"}), "nowhere does not exist"),
        ("pretrain", "stnet", Request(init="nowhere"), "not a built-in model"),
        ("finetune", "stnet", Request(), "--init"),
    ],
)
def test_a_wrong_call_is_refused_before_anything_is_written(tmp_path, job, model, request_, cause):
    with pytest.raises(UsageError, match=cause):
        run_training(job, model, request_, str(tmp_path / "out"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("job", "model"), list(itertools.product(["pretrain", "finetune"], KINDS)))
def test_every_model_has_its_recipes_and_a_debug_preset(job, model):
    stages = plan.stages(job, model, Request("debug", init="start"), None, None)
    assert stages and all(issubclass(stage.recipe, Recipe) and stage.recipe.formats for stage in stages)


def test_the_reader_is_a_detector_and_then_a_recogniser_for_the_steps_asked():
    stages = plan.stages("finetune", "reader", Request(), 50, 5)
    schedules = [stage.build().schedule for stage in stages]
    assert [(stage.name, stage.request.init) for stage in stages] == [("detector", "reader"), ("recogniser", "reader")]
    assert {(schedule.steps, schedule.warmup, schedule.save_every) for schedule in schedules} == {(50, 5, 5)}


def test_a_destination_takes_only_the_run_that_began_it(tmp_path):
    for _ in range(2):
        manifest.claim(f"{tmp_path}/a", "run.json", {"seed": 1, "data": ("x",)})
    with pytest.raises(UsageError, match="seed was 1, and is now 2"):
        manifest.claim(f"{tmp_path}/a", "run.json", {"seed": 2, "data": ("x",)})
    with pytest.raises(UsageError, match="did not write"):
        manifest.claim(str(tmp_path), "run.json", {})


def test_edited_labels_and_added_files_count_as_other_data(tmp_path):
    def digests(name, text):
        storage.write(f"{tmp_path}/{name}", text)
        return [files.digest(place, f"{tmp_path}/out") for place in (f"{tmp_path}/labels.csv", str(tmp_path))]

    first, edited = digests("labels.csv", b"1.00"), digests("labels.csv", b"2.00")
    assert edited[0] != first[0] and digests("out/run.json", b"{}") == edited
    assert digests("new.png", b"x")[1] != edited[1]


def test_a_nodes_loaders_share_one_download(s3, bucket, tmp_path):
    for name in "a.txt", "deep/b.txt":
        storage.write(f"s3://{bucket}/set/{name}", b"text")
    fetched, request = [], Request(data={"novels": f"s3://{bucket}/set"})
    s3.faults.append(lambda method, path: fetched.extend([path] * path.endswith(".txt")))
    with ThreadPoolExecutor(4) as pool:
        (copy,) = set(pool.map(lambda _: files.downloaded(request, tmp_path / "cache").data["novels"], range(4)))
    assert len(fetched) == 2 and Path(copy, "deep/b.txt").read_bytes() == b"text"


FIRST_BATCHES = """
import itertools, pathlib, ray
from seetell.jobs.training.plan import Stage
from seetell.jobs.training.worker import drawn_ahead
from seetell.models.training.recipe import Request, Schedule

class Numbers:
    schedule = Schedule(1, 1.0)
    def __init__(self, request): pass
    def draw(self, step, index): return step, index

ray.init()
batches = drawn_ahead(Stage("numbers", Numbers, Request()), pathlib.Path(), 2, range(5, 200_000), range(7))
assert list(itertools.islice(batches, 70)) == list(itertools.product(range(5, 15), range(7)))
"""


def test_loaders_start_a_run_of_the_papers_length_without_planning_it_all_and_keep_its_order(cluster):
    done = subprocess.run([sys.executable, "-c", FIRST_BATCHES], env=cluster.env, capture_output=True, timeout=900)
    assert done.returncode == 0, done.stderr.decode()


def kill_a_worker_at_the_second_save(s3):
    """Returns a list that gets the killed process."""
    saves, killed = [], []

    def fault(method, path):
        saves.extend([path] * (method == "PUT" and path.endswith("/stnet.json")))
        if len(saves) == 2 and not killed:
            for child in psutil.Process().children(recursive=True):
                if child.is_running() and child.name().startswith("ray::RayTrainW"):
                    child.kill()
                    killed.append(child)
            return 500, "InternalError"

    s3.faults.append(fault)
    return killed


def curves(folder):
    events = EventAccumulator(str(folder)).Reload()
    losses = {(name, e.step): e.value for name in ("lm", "see") for e in events.Scalars(f"train/{name}")}
    return losses, events.Tags()["images"]


def sroie_of_one_receipt(folder):
    storage.write(f"{folder}/box/a.txt", b"10,20,54,20,54,44,10,44,9.50")
    storage.write(f"{folder}/entities/a.txt", b'{"total": "9.50"}')
    (folder / "img").mkdir()
    ImageDraw.Draw(image := Image.new("L", (64, 64), 255)).text((10, 20), "9.50", 0, font_size=20)
    image.save(folder / "img/a.jpg")
    return folder / "img/a.jpg"


def served_answer(model, picture, log):
    port = free_port()
    command = [sys.executable, "-m", "seetell", "serve", "--model", model, "--port", port, "--max-replicas", 1]
    with log.open("w") as output, subprocess.Popen(list(map(str, command)), stdout=output, stderr=output) as server:
        try:
            end = time.monotonic() + 600
            while f"http://127.0.0.1:{port}" not in log.read_text():
                assert server.poll() is None and time.monotonic() < end, log.read_text()
                time.sleep(0.2)
            form = {"files": {"file": picture.read_bytes()}, "data": {"question": "total"}}
            return requests.post(f"http://127.0.0.1:{port}/v1/ask", timeout=240, **form).json()
        finally:
            server.terminate()


@pytest.mark.slow
def test_the_whole_chain_from_generated_sets_to_a_served_polygon(cluster, s3, bucket, tmp_path):
    def job(name, *arguments):
        command = [sys.executable, f"jobs/{name}.py", *map(str, arguments)]
        done = subprocess.run(command, cwd=ROOT, env=cluster.env, capture_output=True, text=True, timeout=900)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(next(line for line in done.stdout.splitlines() if line.startswith('{"out"')))

    data = {"documents": str(tmp_path / "documents"), "tvg": str(tmp_path / "tvg")}
    assert job("synthesize", "receipts", "--count", 2, "--out", data["documents"])["written"] == 2
    assert job("generate_qa", "--count", 2, "--max-rows", 3, "--out", data["tvg"])["written"] == 2

    # Two workers, killed on the way, give the curve of one that is left alone.
    pretrained, killed = f"s3://{bucket}/stnet", kill_a_worker_at_the_second_save(s3)
    options = ["--preset", "debug", "--workers", 2, "--out", pretrained, *(f"--data={k}={v}" for k, v in data.items())]
    submitted = cluster.submit("python", "jobs/pretrain.py", *options, timeout=1200)
    assert submitted.returncode == 0 and killed, submitted.stdout
    train(PretrainRecipe(Request("debug", data)), tmp_path / "alone")
    copy = files.downloaded(Request(init=pretrained), tmp_path).init
    (shared, drawn), (alone, _) = curves(f"{copy}/tensorboard/stnet"), curves(tmp_path / "alone/tensorboard")
    assert len(alone) == 8 and shared == pytest.approx(alone, rel=1e-3) and drawn == ["predictions/0"]
    with pytest.raises(UsageError, match="seed was 0, and is now 1"):
        run_training("pretrain", "stnet", Request("debug", data, seed=1), pretrained)

    picture, tuned = sroie_of_one_receipt(tmp_path / "sroie"), tmp_path / "tuned"
    options = ["--preset", "debug", "--steps", 80, "--save-every", 80, "--workers", 1]
    sets = [f"--data=sroie={tmp_path / 'sroie'}", f"--data=tvg={data['tvg']}"]
    figures = job("finetune", "--model", "stnet", "--init", pretrained, *sets, *options, "--out", tuned)["figures"]
    assert figures["stnet"]["step"] == 80

    answer = served_answer(tuned, picture, tmp_path / "serve.log")["answer"]
    direct = Extractor(model=str(tuned)).ask(picture, "total").answer  # so few steps do not teach it to spell
    assert answer["text"] == direct.text and "9" in direct.text
    np.testing.assert_allclose(answer["regions"][0]["polygon"], direct.regions[0].polygon, atol=0.5)
