"""With this folder on a job's PYTHONPATH, documents misbehave as their names say.

FAULTS names a folder: `log` there lists each attempt, and other files there switch faults on and off.
"""

import os
import signal
import sys
import time
from importlib.machinery import PathFinder
from pathlib import Path

FOLDER = Path(os.environ["FAULTS"])


def first_time(name):
    try:
        (FOLDER / name).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def misbehave(name, page):
    import ray

    doomed = ray.get_runtime_context().get_node_id() == os.environ["DOOMED_NODE"]
    if page == 1:
        with (FOLDER / "log").open("a") as log:
            print(name, file=log)
    if (FOLDER / "mended").exists():
        while "stalls" in name and not (FOLDER / "go on").exists():
            time.sleep(0.1)
    elif ("hangs" in name and page == 2) or (doomed and first_time("node is busy")):
        time.sleep(600)
    elif "slow" in name:
        time.sleep(2)
    elif "crashes" in name or ("unlucky" in name and first_time("worker was killed")):
        os.kill(os.getpid(), signal.SIGKILL)


def patch(extractor):
    start, run = extractor.__init__, extractor.run

    def start_warm(self, settings):
        start(self, settings)
        run(self, "extract", FOLDER / "warm.pdf")  # or a busy machine spends a page's short time limit on imports

    def run_badly(self, task, data, name, on_page):
        return run(self, task, data, name, lambda page: (on_page(page), misbehave(name, page)))

    extractor.__init__, extractor.run = start_warm, run_badly


class Finder:
    """Waits for the import, as Ray's other processes need not pay for it."""

    def find_spec(self, name, path, target=None):
        if name != "seetell.extractor":
            return None
        spec = PathFinder.find_spec(name, path)
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            patch(module.Extractor)

        spec.loader.exec_module = execute_and_patch
        return spec


sys.meta_path.insert(0, Finder())
