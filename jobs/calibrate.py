"""python jobs/calibrate.py runs/pointer --business business/develop --sroie sroie/train --labels invoices"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import typer
from rapidfuzz import fuzz

from seetell.command import run
from seetell.core.interpret import assess, check, normalise, reconcile
from seetell.core.interpret.review import evidence
from seetell.core.result import Extraction, Value
from seetell.core.text import PageText
from seetell.core.values.amounts import parse_amount
from seetell.core.values.words import letters
from seetell.datasets.labels import HELD_OUT, LabelledDocument, read_labelled
from seetell.extractor import Extractor
from seetell.jobs.evaluation import boxed, values
from seetell.jobs.evaluation.business import BusinessCase, business_cases
from seetell.jobs.evaluation.case import Case
from seetell.jobs.evaluation.sroie import sroie_cases
from seetell.jobs.evaluation.tally import Tally
from seetell.models.pointer.candidates import Candidate, candidates
from seetell.models.pointer.choice import Choice, choose
from seetell.models.pointer.confidence import Calibration, Measures, kind_of
from seetell.models.pointer.fit_ranking import fit_ranker, with_shares
from seetell.models.pointer.fitting import KINDS, fit
from seetell.models.pointer.name_measures import name_measures
from seetell.models.pointer.options import SAME_NAME
from seetell.models.pointer.pointer import Pointer, tell
from seetell.models.pointer.predictions import TokenPredictions
from seetell.models.pointer.ranking import Ranker

log = logging.getLogger("seetell.jobs.calibrate")
Folder = Annotated[Path | None, typer.Option(exists=True, file_okay=False)]
Observation = tuple[str, Measures, bool]  # the kind of what was weighed, its evidence, and the outcome


class Seen(NamedTuple):
    case: Case
    predictions: TokenPredictions
    choice: Choice


def calibrate_model(
    model: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="A pointer's folder.")],
    business: Annotated[Path | None, typer.Option(exists=True, help="With every booked value labelled.")] = None,
    sroie: Folder = None,
    wildreceipt: Folder = None,
    labels: Folder = None,
    names: Annotated[
        list[Path] | None, typer.Option(exists=True, help="Labelled documents to fit the vendor's ranking on.")
    ] = None,
    reader: str = "reader",
) -> None:
    """Fit a pointer's confidences on documents that it did not learn from: of SROIE, the validation vendors."""
    cases = business_cases(business) if business else []
    cases += sroie_cases(sroie, None, True) if sroie else []
    cases += boxed.wildreceipt_cases(wildreceipt) if wildreceipt else []
    cases += values.folder_cases(labels, set()) if labels else []
    extractor, pointer = Extractor(reader=reader), Pointer(model)
    read = [(case, extractor.read(case.file).page_texts()) for case in cases]
    if names:
        pointer.ranker = fitted_ranker(pointer, [each for path in names for each in read_labelled(path)], read)
        pointer.ranker.write(model)
    calibrated(pointer, read).write(model)
    log.info(f"Fitted to {len(cases)} documents.")


def fitted_ranker(
    pointer: Pointer, documents: Sequence[LabelledDocument], read: Sequence[tuple[Case, Sequence[PageText]]]
) -> Ranker:
    """It learns from the documents. The business cases, or else the documents that are held out, then set its share.

    Held-out documents resemble those that the network learned from, and so would flatter the network.
    """
    learned = [(each.pages, _vendors(each)) for each in documents if HELD_OUT not in each.facts]
    unseen: list[tuple[list[PageText], list[str] | None]] = [
        (list(pages), case.record.spellings("vendor_name"))
        for case, pages in read
        if isinstance(case, BusinessCase) and "vendor_name" in case.record.fields
    ] or [(each.pages, _vendors(each)) for each in documents if HELD_OUT in each.facts]
    ranker = fit_ranker([(name_measures(seen, names), right) for seen, names, right in _ranked(pointer, learned)])
    opinions = [(ranker.opinions(seen, names), right) for seen, names, right in _ranked(pointer, unseen)]
    return with_shares(ranker, opinions)


def _vendors(document: LabelledDocument) -> list[str] | None:
    """The printed forms of the vendor's name, or None if the labels do not tell."""
    printed = [document.text(label) for label in document.labels if label.name == "vendor_name"]
    return printed if printed or "vendor_name" in (document.known or ()) else None


def _ranked(
    pointer: Pointer, documents: Sequence[tuple[list[PageText], list[str] | None]]
) -> Iterator[tuple[TokenPredictions, list[Candidate], list[bool]]]:
    """Each document's candidates, and which of them are right. One whose name is misread teaches nothing."""
    for pages, wanted in documents:
        if wanted is not None and (seen := pointer.see(pages)) and (names := candidates(seen, "vendor_name")):
            right = [any(fuzz.ratio(letters(n.text), letters(w)) >= SAME_NAME for w in wanted) for n in names]
            if any(right) or not wanted:
                yield seen, names, right


def calibrated(pointer: Pointer, read: Sequence[tuple[Case, Sequence[PageText]]]) -> Calibration:
    """First the values' weights, and then the document's, which rest on them. A kind without labels keeps its own."""
    predicted = ((case, pointer.see(pages)) for case, pages in read)
    calibration = pointer.calibration
    seen = [Seen(case, each, choose(each, pointer.ranker)) for case, each in predicted if each]
    for kinds in KINDS, ("document",):
        observed = defaultdict(list)
        for kind, measures, outcome in (each for document in seen for each in _observe(document, calibration)):
            observed[kind].append((measures, outcome))
        calibration = Calibration({**calibration.weights, **{k: fit(k, observed[k]) for k in kinds if observed[k]}})
    return calibration


def _observe(seen: Seen, calibration: Calibration) -> Iterator[Observation]:
    """Extracts the document, and pairs each of the case's verdicts with the evidence that the pointer had."""
    weighed: dict[str, tuple[str, Measures]] = {}
    verdicts: list[tuple[str, bool]] = []

    def weigh(name: str, measures: Measures, about: Value | str | None) -> float:
        weighed[_key(about) if isinstance(about, Value) else f"{name} {about}"] = kind_of(name), measures
        return calibration.probability(name, measures)

    class Verdicts(Tally):
        def stated(self, kind: str, found: Value | None, right: bool) -> None:
            verdicts.extend([(_key(found), right)] if found and found.value else [])

        def absent(self, name: str, right: bool) -> None:
            if not (name == "tax" and findings.taxes):  # Its lines are then what is booked.
                verdicts.append((f"missed {name}", not right))

    findings = tell(seen.predictions, seen.choice, weigh)
    found, tally = reconcile(normalise(findings, seen.predictions.pages, None)), Verdicts()
    checks = check(found)
    if any(each.name == "script_known" and not each.passed for each in checks):
        return  # It is held whatever its confidence, and the words that the network saw were not the page's.
    seen.case.judge(Extraction(source=str(seen.case.file), **assess(found, checks, 1.0)), tally)
    verdicts += [("type None", bool(right)) for right in tally.scores.get("type", [])]
    # Sets differ on whether a total is the sum before rounding or after, so theirs cannot judge ours.
    is_rounded = "rounding" in findings.fields and bool(parse_amount(findings.fields["rounding"].text))
    for key, outcome in verdicts:
        if key in weighed and not (weighed[key][0] == "total" and is_rounded):
            yield *weighed[key], outcome
    for _, postable in tally.confidences.get("documents", []):
        yield "document", evidence(found, checks), postable


def _key(value: Value) -> str:
    return repr(value.regions)


if __name__ == "__main__":
    run(calibrate_model)
