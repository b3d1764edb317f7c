"""python jobs/evaluate.py sroie data/sroie/test --seen data/sroie/train --floor lenient_f1=90"""

import json
import math
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from seetell.command import pairs, run, with_settings
from seetell.core.errors import UsageError
from seetell.core.values.words import languages
from seetell.jobs.evaluation import boxed, business, sroie, values
from seetell.jobs.evaluation.calibration import calibration, plot_reliability
from seetell.jobs.evaluation.case import Case
from seetell.jobs.evaluation.running import judge_all
from seetell.settings import Settings

Format = Literal["sroie", "cord", "wildreceipt", "labels", "business", "docvqa", "generated"]


@with_settings
def evaluate(
    settings: Settings,
    format: Annotated[Format, typer.Argument(help="`labels` and `business` take a labelled folder.")],
    path: Annotated[Path | None, typer.Argument(exists=True, resolve_path=True, help="One split of the set.")] = None,
    reading: Annotated[bool, typer.Option("--reading", help="Score the reader on the transcripts.")] = False,
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Take every Nth document.")] = 1,
    errors: Annotated[bool, typer.Option("--errors", help="List each miss on standard error.")] = False,
    floor: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Exit 1 below it. May repeat.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw a reliability plot.")] = None,
    seen: Annotated[
        Path | None, typer.Option(exists=True, help="sroie: the training split, to score other vendors apart.")
    ] = None,
    held_out: Annotated[bool, typer.Option("--held-out", help="sroie: only the validation vendors.")] = False,
    count: Annotated[int, typer.Option(min=1, help="generated: how many documents.")] = 200,
    seed: Annotated[int, typer.Option(help="generated: which documents.")] = 0,
    language: Annotated[str | None, typer.Option(help="generated: only invoices in this language, as in fi.")] = None,
    perfect_reading: Annotated[
        bool, typer.Option("--perfect-reading", help="generated: from the true words, not from pictures.")
    ] = False,
) -> None:
    """Score extraction or reading on a labelled set, and print the percentages as one JSON object.

    It runs in this process, or on Ray under `ray job submit` or RAY_ADDRESS.
    """
    floors = _floors(floor)
    if (seen or held_out) and format != "sroie":
        raise UsageError("--seen and --held-out are for sroie.")
    if perfect_reading and (reading or format != "generated"):
        raise UsageError("--perfect-reading is for generated, without --reading.")
    if language and (format != "generated" or language not in languages()):
        raise UsageError(f"--language is for generated, and takes one of: {', '.join(languages())}.")
    if (path is None) != (format == "generated"):
        raise UsageError("Name the set's folder after its format. Only generated takes none.")
    if plot and (reading or plot.suffix not in (".png", ".svg", ".pdf") or not plot.parent.is_dir()):
        raise UsageError("--plot takes a .png, .svg or .pdf file in a folder that exists, and no --reading.")

    if path is None:
        from seetell.jobs.evaluation.generated import generated_cases

        cases = generated_cases(count, seed, perfect_reading, language)
    else:
        cases = _cases(format, path, settings, seen, held_out)
    if not (cases := cases[::every]):
        raise UsageError(f"{path} has no labelled document to score.")
    tally = judge_all(cases, settings, reading)

    figures, curves = (
        tally.figures(),
        {kind: calibration(confidences) for kind, confidences in sorted(tally.confidences.items())},
    )
    if errors:
        sys.stderr.writelines(f"{miss}\n" for miss in sorted(tally.misses))
    facts = {"set": format, "documents": len(cases), "failed": tally.failed, "models": sorted(tally.models)}
    print(json.dumps(facts | {"figures": figures, "counts": tally.counts(), "calibration": curves}), flush=True)
    if plot:
        plot_reliability(curves, f"{format}, {len(cases)} documents", plot)
    # A figure that is absent fails too, so that a mistyped name cannot pass.
    short = [name for name, least in floors.items() if figures.get(name, -math.inf) < least]
    for name in short:
        print(
            f"{name} is {figures.get(name, 'not among the figures')}; its floor is {floors[name]:g}.", file=sys.stderr
        )
    raise typer.Exit(bool(short))


def _cases(format: Format, path: Path, settings: Settings, seen: Path | None, held_out: bool) -> list[Case]:
    match format:
        case "sroie":
            return sroie.sroie_cases(path, seen, held_out)
        case "cord":
            return boxed.cord_cases(path)
        case "wildreceipt":
            return boxed.wildreceipt_cases(path)
        case "business":
            return business.business_cases(path)
        case "docvqa":
            return values.docvqa_cases(path)
        case _:
            return values.folder_cases(path, set(settings.fields))


def _floors(given: list[str] | None) -> dict[str, float]:
    floors = pairs(given, "--floor total=90")
    if wrong := [value for value in floors.values() if not value.replace(".", "", 1).isdecimal()]:
        raise UsageError(f"A floor is a percentage, as in --floor total=90, and {wrong[0]!r} is none.")
    return {name: float(value) for name, value in floors.items()}


if __name__ == "__main__":
    run(evaluate)
