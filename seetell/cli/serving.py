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
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
Host = Annotated[str, typer.Option(help="Any address but loopback needs SEETELL_API_KEY.")]
HostNames = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="A reverse proxy's name, to accept on loopback. Needs SEETELL_API_KEY."),
]


@with_settings
def serve(
    settings: Settings,
    port: Port = 8000,
    host: Host = "127.0.0.1",
    host_name: HostNames = None,
    allow: Allow = None,
    keep: Annotated[
        str | None, typer.Option(metavar="DEST", help="Keep uploads and decisions in this folder or s3:// prefix.")
    ] = None,
    max_megabytes: Annotated[float, typer.Option(min=0.01, help="Of one request or document.")] = 100,
    min_replicas: Annotated[int, typer.Option(min=1, help="Model replicas when idle.")] = 1,
    max_replicas: Annotated[int | None, typer.Option(min=1, show_default="one a core", help="And under load.")] = None,
    queue: Annotated[
        int | None, typer.Option(min=1, show_default="8 a replica", help="Documents in hand, beyond which it is 503.")
    ] = None,
) -> None:
    """Serve the HTTP API and the review page, until interrupted.

    seetell serve --allow s3://invoices/ --allow s3://results/

    seetell serve --keep books
    """
    from seetell.jobs.cluster import absolute
    from seetell.serve.local import serving
    from seetell.serve.options import Options

    machine = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    options = Options(
        settings=settings,
        allow=allow or [],
        keep=keep and absolute(keep),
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
    destination: Annotated[str, typer.Argument(metavar="DEST", help="The --out of a job, or the --keep of a server.")],
    port: Port = 8000,
    host: Host = "127.0.0.1",
    host_name: HostNames = None,
    reader: Annotated[str | None, typer.Option(help="Finds the words to click.", show_default="the job's")] = None,
    to: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Write the page as files, with no server.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="With --to, also those that need no review.")] = False,
) -> None:
    """Serve the review page on a destination, which then holds the corrections and decisions.

    seetell review s3://results/2026/

    seetell review s3://results/2026/ --to review
    """
    if to:
        return _write_folder(destination, to, reader, everything)
    if everything:
        raise UsageError("--all goes with --to. The served page lists every document.")
    from seetell.serve.guard import Access, is_loopback
    from seetell.serve.listening import address, listen
    from seetell.serve.options import Options
    from seetell.serve.review import server
    from seetell.serve.review.destination import open_for_review

    access = Access.from_environment(is_loopback(host), tuple(host_name or ()))
    store, settings = open_for_review(destination, reader)
    options = Options(settings=settings, keep=store.destination.root, queue=server.QUEUE)
    ready, listening = server.plain_server(options, access, store), listen(host, port)
    print(f"The review page is at {address(host, port)}", file=sys.stderr, flush=True)
    server.run(ready, listening)


def _write_folder(destination: str, to: Path, reader: str | None, everything: bool) -> None:
    from seetell.serve.review.folder import write_review

    if to.parts and to.parts[0].endswith(":"):
        raise UsageError("--to takes a local folder.")
    count = write_review(destination, to, reader, everything)
    print(f"{count:,} to review: open {to / 'index.html'} in a browser.")
    if not count and not everything:
        print("No document needs review. --all lists the others too.", file=sys.stderr)
