"""The commands that put documents before a program or a person: serve and review."""

import os
import signal
import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

from seetell.command import with_settings
from seetell.core.errors import UsageError
from seetell.settings import Settings

Allow = Annotated[
    list[str] | None,
    typer.Option(metavar="PREFIX", help="A folder or s3:// prefix that requests may read and write. May repeat."),
]
HostNames = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A reverse proxy's name, to accept on loopback. Needs SEETELL_API_KEY."),
]


@with_settings
def serve(
    settings: Settings,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 8000,
    host: Annotated[str, typer.Option(help="Any address but loopback needs SEETELL_API_KEY.")] = "127.0.0.1",
    host_name: HostNames = None,
    allow: Allow = None,
    max_megabytes: Annotated[float, typer.Option(min=0.01, help="Of one request or document.")] = 100,
    min_replicas: Annotated[int, typer.Option(min=1, help="Model replicas when idle.")] = 1,
    max_replicas: Annotated[int | None, typer.Option(min=1, show_default="one a core", help="And under load.")] = None,
    queue: Annotated[
        int | None, typer.Option(min=1, show_default="8 a replica", help="Documents in hand, beyond which it is 503.")
    ] = None,
) -> None:
    """Serve the HTTP API and the review page, until interrupted.

    seetell serve --allow s3://invoices/ --allow s3://results/
    """
    from seetell.serve.local import serving
    from seetell.serve.options import Options

    machine = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options = Options(
        settings=settings,
        allow=allow or [],
        max_megabytes=max_megabytes,
        min_replicas=min_replicas,
        max_replicas=max_replicas or max(machine, min_replicas),
        queue=queue,
    )
    with serving(options, host, port, tuple(host_name or ())) as address:
        stop = threading.Event()
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, lambda *_: stop.set())
        print(f"The review page is at {address} and the API's reference at {address}docs", file=sys.stderr, flush=True)
        stop.wait()


def review(
    destination: Annotated[str, typer.Argument(metavar="DEST", help="The --out of a job.")],
    to: Annotated[Path, typer.Option(metavar="FOLDER", help="Where to write the page.")],
    everything: Annotated[bool, typer.Option("--all", help="Also the documents that need no review.")] = False,
    reader: Annotated[str | None, typer.Option(help="Finds the words to click; name it if the job did.")] = None,
) -> None:
    """Write the review page as static files, for a job's documents that need review.

    seetell review s3://results/2026/ --to review
    """
    from seetell.serve.review import write_review

    if to.parts and to.parts[0].endswith(":"):
        raise UsageError("--to takes a local folder.")
    count = write_review(destination, to, reader, everything)
    print(f"{count:,} to review: open {to / 'index.html'} in a browser.")
    if not count and not everything:
        print("No document needs review. --all lists the others too.", file=sys.stderr)
