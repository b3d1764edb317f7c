"""Trains the answerer on questions about written, generated and real documents."""

import random
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn

from seetell.core.errors import UsageError
from seetell.core.schema import FIELDS
from seetell.datasets.augmentation.misread import misread
from seetell.datasets.generators.documents import generate_document
from seetell.datasets.labels import HELD_OUT, Label, LabelledDocument, read_labelled
from seetell.datasets.questions.asked import is_right, labelled_answers, load_asked
from seetell.datasets.questions.drawing import Question, QuestionSource, written_questions
from seetell.datasets.questions.pairs import with_topics
from seetell.datasets.written.redraw import redraw
from seetell.models.answerer import examples
from seetell.models.answerer.answerer import FILE, THRESHOLD, Calibration, rank
from seetell.models.answerer.decoding import Scores, text_of
from seetell.models.answerer.network import INPUTS, OUTPUTS, AnswerNetwork
from seetell.models.manifest import Manifest
from seetell.models.runtime import locate
from seetell.models.training import onnx_file
from seetell.models.training.recipe import Recipe, Request, Schedule

SHARES = {"written": 0.8, "asked": 0.12, "generated": 0.08}  # of the pages
PARAPHRASES = 72  # in a batch


class Preset(NamedTuple):
    schedule: Schedule
    generated: int  # documents that validate, and that supply values where no set is given


class AnswererRecipe(Recipe):
    presets: ClassVar = {
        "compact": Preset(Schedule(steps=2800, rate=4e-3, warmup=60, decay=0.6, accumulate=4, save_every=400), 30),
        "debug": Preset(Schedule(steps=2, rate=1e-3, warmup=1), 3),
    }
    # `written` is the folder of jobs/print_written.py. `asked` has labels.jsonl, and `readings` the text of its files.
    formats = ("written", "asked", "readings")

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if ("asked" in request.data) != ("readings" in request.data):
            raise UsageError("--data asked=FOLDER and --data readings=FILE go together.")
        self.schedule, self._generated = self.presets[request.preset]

    @cached_property
    def sets(self) -> dict[str, list[LabelledDocument]]:
        data = self.request.data
        sets = {
            "generated": [generate_document(random.Random(f"answerer/{n}")).labelled() for n in range(self._generated)]
        }
        if "written" in data:
            sets["written"] = read_labelled(Path(data["written"]))
        if "asked" in data:
            sets["asked"] = list(map(labelled_answers, load_asked(Path(data["asked"]), Path(data["readings"]))))
        return sets

    @cached_property
    def _training(self) -> dict[str, list[LabelledDocument]]:
        return {name: [d for d in documents if HELD_OUT not in d.facts] for name, documents in self.sets.items()}

    @cached_property
    def source(self) -> QuestionSource:
        return QuestionSource(_distinct(self._training.get("written") or self._training["generated"]))

    def network(self) -> AnswerNetwork:
        network = AnswerNetwork(len(FIELDS))
        if self.request.init:  # The head that only training uses is not in the file.
            onnx_file.filled(
                network,
                network.tag_head.state_dict(prefix="tag_head.") | onnx_file.weights(locate(self.request.init) / FILE),
            )
        return network

    def batch(self, rng: random.Random) -> dict[str, Any]:
        while True:
            document = self._document(rng)
            if example := examples.example(rng, document, self.source.draw(rng, document)):
                return example | examples.paraphrase_example(self.source.paraphrases(rng, PARAPHRASES))

    def _document(self, rng: random.Random) -> LabelledDocument:
        (name,) = rng.choices(list(self.sets), [SHARES[name] * bool(self._training[name]) for name in self.sets])
        document = generate_document(rng).labelled() if name == "generated" else rng.choice(self._training[name])
        if name == "written":
            document = redraw(rng, document, same_vendor=rng.random() < 0.3)  # Some questions mention a name.
        document = with_topics(rng, document, self.source.pools, rng.randint(1, 5))
        if name != "asked" and "capture" not in document.facts and rng.random() < 0.15:
            document = misread(rng, document, rng.uniform(0, 0.1), photo=rng.random() < 0.5)
        return document

    def loss(self, network: nn.Module, batch: dict[str, Any]) -> dict[str, Tensor]:
        return examples.losses(network, batch)

    def validate(self, network: nn.Module) -> dict[str, float]:
        """By set, on held-out layouts: the share of answerable questions answered rightly, and of answers that are."""
        device = next(network.parameters()).device

        def run(**arrays: Any) -> Scores:
            outputs = network(*(torch.from_numpy(arrays[name]).to(device) for name in INPUTS))
            return Scores(*(output.cpu().numpy() for output in outputs))

        figures: dict[str, float] = {}
        for name, documents in self.sets.items():
            answerable = given = right = 0
            for document in _distinct([d for d in documents if HELD_OUT in d.facts or name == "generated"]):
                questions = self._validation_questions(name, document)
                candidates, _ = rank(run, [question.text for question in questions], document.pages)
                for question, best in zip(questions, candidates, strict=True):
                    got = text_of(document.pages, best.spans) if best and Calibration()(best) > THRESHOLD else None
                    answerable, given = answerable + bool(question.answers), given + bool(got)
                    right += bool(got and any(is_right(got, document.text(Label("", a))) for a in question.answers))
            figures |= {f"{name}_recall": right / max(answerable, 1), f"{name}_precision": right / max(given, 1)}
        return figures

    def _validation_questions(self, name: str, document: LabelledDocument) -> list[Question]:
        return self.source.draw(random.Random(0), document) if name == "generated" else written_questions(document)

    def export(self, network: nn.Module, folder: Path) -> None:
        Manifest(kind="answerer", inputs=INPUTS, classes=examples.FIELD_CLASSES).write(folder)
        batch = self.batch(random.Random(0))
        onnx_file.write(network, {name: batch[name] for name in INPUTS}, list(OUTPUTS), folder / FILE)


def _distinct(documents: list[LabelledDocument]) -> list[LabelledDocument]:
    """The first layout of each written document, and all other documents."""
    firsts: dict[str | int, LabelledDocument] = {}
    for number, document in enumerate(documents):
        firsts.setdefault(document.facts.get("file", number), document)
    return list(firsts.values())
