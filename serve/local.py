"""The application on a private Ray, as `seetell serve` runs it."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from seetell.extractor import Extractor
from seetell.jobs import cluster
from seetell.models.runtime import cores
from seetell.serve.guard import Access, is_loopback
from seetell.serve.listening import address, listen
from seetell.serve.options import Options
from seetell.serve.review.destination import open_for_uploads


@contextmanager
def serving(options: Options, host: str, port: int, host_names: tuple[str, ...] = ()) -> Iterator[str]:
    """Gives the page's address once requests are answered."""
    os.environ.pop("RAY_ADDRESS", None)  # on a cluster, Serve may already listen where `host` does not say
    with cluster.private_settings():
        import ray
        from ray import serve

        from seetell.serve.application import application

    app = application(options, Access.from_environment(is_loopback(host), host_names), cores())
    listen(host, port).close()
    if options.keep:
        open_for_uploads(options.keep, options.settings)  # a wrong one is refused before Ray starts
    extractor = Extractor(options.settings)
    _ = extractor.reader, extractor.model, extractor.marks_model  # a wrong name is refused here, before Ray starts
    del extractor, _

    # One CPU more than the replicas can take, so that a batch always moves.
    cluster.connect(num_cpus=options.max_replicas + 1, log_to_driver=False)
    try:
        quiet = {"enable_access_log": False, "log_level": "WARNING"}
        logging.getLogger("ray.serve").setLevel(logging.WARNING)
        serve.start(http_options={"host": host, "port": port}, logging_config=quiet)
        serve.run(app, name="seetell")
        yield address(host, port)
        serve.delete("seetell")  # finishes the requests in hand; `serve.shutdown` would also print a false alarm
    finally:
        ray.shutdown()
