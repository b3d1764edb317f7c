"""python jobs/calibrate.py runs/pointer --sroie sroie/train --wildreceipt wildreceipt --labels invoices"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import run
from seetell.core.result import Findings, Region, Value
from seetell.core.text import PageText
from seetell.core.values.amounts import parse_amount
from seetell.extractor import Extractor
from seetell.jobs.evaluation import boxed, values
from seetell.jobs.evaluation.case import Case
from seetell.jobs.evaluation.generated import generated_cases
from seetell.jobs.evaluation.sroie import sroie_cases
from seetell.jobs.evaluation.tally import Tally
from seetell.models.pointer.confidence import calibrate
from seetell.models.pointer.pointer import Pointer

log = logging.getLogger("seetell.jobs.calibrate")
Folder = Annotated[Path | None, typer.Option(exists=True, file_okay=False)]
SEED = 1  # jobs/evaluate.py scores the generated documents of seed 0


def calibrate_model(
    model: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A pointer's folder.")],
    sroie: Folder = None,
    wildreceipt: Folder = None,
    labels: Folder = None,
    generated: Annotated[int, typer.Option(min=0, help="How many generated documents to add.")] = 100,
    reader: str = "reader",
) -> None:
    """Fit a pointer's confidences on documents that it did not learn from: of SROIE, the validation vendors."""
    cases = generated_cases(generated, SEED, perfect_reading=False)
    cases += sroie_cases(sroie, None, True) if sroie else []
    cases += boxed.wildreceipt_cases(wildreceipt) if wildreceipt else []
    cases += values.folder_cases(labels, set()) if labels else []
    judged = observe(cases, Extractor(reader=reader), model)
    calibrate(judged, model)
    log.info(f"Fitted to {len(judged)} values of {len(cases)} documents.")


def observe(cases: list[Case], extractor: Extractor, model: Path) -> list[tuple[str, list[float], bool]]:
    """For each value that a case judges: its name, the evidence for it, and whether it was right."""
    told: dict[str, tuple[str, list[float]]] = {}  # by the value's place
    judged = []
    rounded = False

    class Recorder(Pointer):
        def find(self, pages: Sequence[PageText]) -> Findings:
            nonlocal rounded
            findings = super().find(pages)
            rounded = "rounding" in findings.fields and bool(parse_amount(findings.fields["rounding"].text))
            return findings

        def tell(self, name: str, text: str, regions: list[Region], evidence: list[float]) -> Value:
            told[repr(regions)] = name, evidence
            return super().tell(name, text, regions, evidence)

    class Verdicts(Tally):
        def stated(self, kind: str, found: Value | None, right: bool) -> None:
            if found and found.value and repr(found.regions) in told:
                name, evidence = told[repr(found.regions)]
                # Sets differ on whether a total is the sum before rounding or after, so theirs cannot judge ours.
                if not (name == "total" and rounded):
                    judged.append((name, evidence, right))

    extractor.model = Recorder(model)
    for case in cases:
        told.clear()
        case.extraction(extractor, Verdicts())
    return judged


if __name__ == "__main__":
    run(calibrate_model)
