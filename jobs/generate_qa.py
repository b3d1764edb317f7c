"""ray job submit -- python jobs/generate_qa.py /sets/pubtables1m --out s3://sets/tvg"""

import json
import math
import sys
from importlib import import_module
from typing import Annotated

import typer

from seetell.command import run
from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.core.llm import Llm

GENERATED = 100  # tables, unless --count says otherwise
Price = Annotated[float, typer.Option(min=0, help="Dollars for a million tokens.")]


def generate_qa(
    out: Annotated[str, typer.Option(help="A folder or an s3:// prefix.")],
    sources: Annotated[
        list[str] | None, typer.Argument(help="Folders of PubTables-1M, PubTabNet or iFLYTAB. None: generated tables.")
    ] = None,
    count: Annotated[
        int | None, typer.Option(min=1, help=f"Tables of each folder (all), or generated ({GENERATED}).")
    ] = None,
    language: Annotated[str | None, typer.Option(help="Of the questions, such as en or zh. Each table's own.")] = None,
    seed: int = 0,
    max_rows: Annotated[int, typer.Option(min=1, help="Of a generated table.")] = 30,
    max_columns: Annotated[int, typer.Option(min=2, help="Of a generated table.")] = 8,
    reader: Annotated[str, typer.Option(help="Reads iFLYTAB, which has no text.")] = "paddleocr",
    llm: Annotated[str | None, typer.Option(help="The model that writes the questions. None: templates.")] = None,
    llm_url: Annotated[str | None, typer.Option(help="Its server. Or set OPENAI_BASE_URL.")] = None,
    max_cost: Annotated[float, typer.Option(min=0, help="Dollars, for all runs on this --out together.")] = 1.0,
    input_price: Price = 30.0,
    output_price: Price = 60.0,
    max_tokens: Annotated[int, typer.Option(min=1, help="Of one reply.")] = 2000,
    requests_per_minute: Annotated[float, typer.Option(min=0.1, help="Of all workers together.")] = 60,
    concurrency: Annotated[int, typer.Option(min=1, help="Requests under way at once.")] = 4,
    retry_lost: Annotated[
        bool, typer.Option(help="Ask again where a reply was lost and may have been paid for.")
    ] = False,
    dry_run: Annotated[bool, typer.Option(help="Estimate the cost; send and write nothing.")] = False,
) -> None:
    """Write TVG: questions on tables, with the place of each extracted answer. Run it again to finish or extend it."""
    # Here, so that --help needs no `train` extra.
    from seetell.datasets.tables import Stored
    from seetell.datasets.tvg.prompt import language_name
    from seetell.datasets.tvg.store import stored_names
    from seetell.datasets.tvg.templates import wording
    from seetell.jobs import cluster, manifest
    from seetell.jobs.qa import driver, report
    from seetell.jobs.qa.ledger import Tariff
    from seetell.jobs.qa.worker import Orders

    if not all(map(math.isfinite, (max_cost, input_price, output_price, requests_per_minute))):
        raise UsageError("The cap, the prices and the rate must be finite numbers.")
    model = Llm.named(llm, llm_url)
    if language:
        (language_name if model else wording)(language)
    folders = [cluster.absolute(source) for source in sources or []]
    if folders:
        tables = driver.found_tables(folders, count)
    else:
        tables = driver.generated_tables(count or GENERATED, seed, max_rows, max_columns, language)
    folder = cluster.absolute(out)
    orders = Orders(folder, seed, language, reader, model, Tariff(input_price, output_price, max_tokens), retry_lost)

    def pending() -> list[Stored]:
        done = set(stored_names(folder))
        return [stored for stored in tables if stored.name not in done]

    if dry_run:
        print(json.dumps(report.estimate(pending(), orders) | {"spent": report.spent(folder), "max_cost": max_cost}))
        return
    if model:
        import_module("openai")  # if it is missing, say so before anything is booked as sent
    cluster.connect()
    cluster.lasting(folder)
    for source in folders:
        cluster.check_shared(source, source)
    shape = {} if folders else {"max_rows": max_rows, "max_columns": max_columns}
    manifest.claim(folder, ".set.json", {"sources": folders, "llm": llm, "language": language, "seed": seed} | shape)
    with storage.refusing(f"{folder} cannot be used"):
        outcomes, stopped = driver.run_tables(pending, orders, max_cost, requests_per_minute, concurrency)
        written = outcomes.pop("written", 0)
        summary = {"out": folder, **report.contents(folder), "written": written, "undone": outcomes, "stopped": stopped}
        storage.write(f"{folder}/report.json", json.dumps(summary, indent=2).encode())
    print(json.dumps(summary))
    if stopped:
        print(f"Stopped: {stopped}", file=sys.stderr)
    if outcomes or stopped:
        raise typer.Exit(1)


if __name__ == "__main__":
    run(generate_qa)
