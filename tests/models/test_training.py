import dataclasses
import math

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from seetell.core.errors import UsageError
from seetell.models.training import checkpoint
from seetell.models.training.loop import train
from seetell.models.training.recipe import Recipe, Request, Schedule


class Line(Recipe):
    """Fits a straight line, through dropout so that every source of chance takes part."""

    schedule = Schedule(steps=8, rate=0.02, warmup=1, accumulate=2, save_every=2)
    scores = (0.1, 0.7, 0.3, 0.2)  # of the saves, in turn

    def network(self):
        return torch.nn.Sequential(torch.nn.Linear(20, 20), torch.nn.Dropout(0.1), torch.nn.Linear(20, 1))

    def batch(self, rng):
        return {"x": torch.randn(64, 20) + rng.random()}

    def loss(self, network, batch):
        error = (network(batch["x"])[:, 0] - batch["x"].sum(1)).square().mean()
        return {"loss": error, "double": 2 * error}

    def validate(self, network):
        return {"score": self.scores[self.step // 2]}

    def export(self, network, folder):
        (folder / "model").write_text(str(self.step + 1))


def stop_at(step):
    def saved(figures):
        if figures["step"] == step:
            raise KeyboardInterrupt

    return saved


def curve(folder, name):
    return {event.step: event.value for event in EventAccumulator(str(folder)).Reload().Scalars(name)}


def test_an_interrupted_run_resumes_to_the_same_curve_and_weights(tmp_path):
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    train(Line(Request()), whole)
    with pytest.raises(KeyboardInterrupt):
        train(Line(Request()), broken, saved=stop_at(4))
    train(Line(Request()), broken)
    losses = curve(whole / "tensorboard", "train/loss")
    assert list(losses) == list(range(1, 9)) and losses[8] < losses[1]
    assert curve(broken / "tensorboard", "train/loss") == losses
    assert curve(whole / "tensorboard", "train/double")[3] == pytest.approx(2 * losses[3])
    torch.testing.assert_close(load_file(broken / checkpoint.FILE), load_file(whole / checkpoint.FILE), rtol=0, atol=0)


@pytest.mark.parametrize(("best_by", "kept"), [(None, "8"), ("score", "4")])
def test_the_best_model_is_kept_even_across_a_resume(tmp_path, best_by, kept):
    recipe = Line(Request())
    recipe.best_by = best_by
    with pytest.raises(KeyboardInterrupt):
        train(recipe, tmp_path, saved=stop_at(4))
    train(recipe, tmp_path)
    assert (tmp_path / "model").read_text() == kept


def test_a_run_of_a_network_with_other_sizes_is_not_resumed(tmp_path):
    class Smaller(Line):
        def network(self):
            return torch.nn.Linear(20, 1)

    train(Line(Request()), tmp_path)
    with pytest.raises(UsageError, match="--init"):
        train(Smaller(Request()), tmp_path)


def test_a_finished_run_gives_its_figures_again_without_training(tmp_path):
    figures = train(Line(Request()), tmp_path)
    assert train(Line(Request()), tmp_path, saved=stop_at(8)) == figures


def test_batches_drawn_elsewhere_give_the_same_run(tmp_path):
    def feed(steps, indices):
        return [Line(Request()).draw(step, index) for step in steps for index in indices]

    assert train(Line(Request()), tmp_path / "a", feed=feed)["loss"] == train(Line(Request()), tmp_path / "b")["loss"]


def test_a_step_that_is_not_finite_is_reported_and_changes_no_weight(tmp_path, caplog):
    class Overflowing(Line):
        def batch(self, rng):
            return {"x": super().batch(rng)["x"] * (math.inf if self.step == 2 else 1)}

    assert math.isfinite(train(Overflowing(Request()), tmp_path)["loss"])
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == [
        "Step 3 was skipped, because its gradient is not finite."
    ]


@pytest.mark.parametrize("asked", [False, True])
def test_bfloat16_is_used_on_a_cpu_only_when_it_is_asked_for_and_native(tmp_path, asked):
    class Watched(Line):
        schedule = Schedule(steps=1, rate=0.02, cpu_bfloat16=asked)

        def loss(self, network, batch):
            used.add(network(batch["x"]).dtype)
            return super().loss(network, batch)

    used = set()
    train(Watched(Request()), tmp_path)
    assert used == {torch.bfloat16 if asked and torch.cpu._is_avx512_bf16_supported() else torch.float32}


def test_the_rate_climbs_holds_and_falls():
    schedule = dataclasses.replace(Line.schedule, steps=100, rate=1.0, warmup=10, decay=0.5)
    assert [schedule.rate_at(step) for step in (0, 9, 50, 75, 99)] == pytest.approx([0.1, 1, 1, 0.5, 0.02])
