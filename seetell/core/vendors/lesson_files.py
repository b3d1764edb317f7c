"""Lessons as they lie in a destination: one small file for each approved document.

A file is named KEY.VENDOR.RANK.json, so that a listing alone tells which few of a vendor's lessons are worth reading.
"""

import hashlib
import logging
import re
from collections import defaultdict
from collections.abc import Mapping

from pydantic import ValidationError

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.vendors.lessons import Lesson

log = logging.getLogger(__name__)
FOLDER = "_lessons"
FILE_NAME = re.compile(r"\.([0-9a-f]{16})\.(\d+)\.json\Z")
KEPT = 4  # lessons of one vendor


def save_lesson(root: str, key: str, lesson: Lesson | None) -> None:
    """Replace what the decision with this key teaches. None withdraws it."""
    start, name = f"{_folder(root)}{key}.", None
    earlier = [entry.location for entry in storage.starting(start)]
    if lesson:
        data, (was_corrected, at) = lesson.model_dump_json(), lesson.rank
        vendor = hashlib.sha256(lesson.vendor_key.encode()).hexdigest()[:16]
        name = f"{start}{vendor}.{was_corrected:d}{''.join(filter(str.isdigit, at))}.json"
        storage.write(name, data.encode())
    for location in earlier:
        if location != name:
            storage.delete(location)


def read_lessons(root: str, known: Mapping[tuple[str, str], Lesson]) -> dict[tuple[str, str], Lesson]:
    """Each vendor's best lessons, by their files' locations and versions. Those in `known` are not read again."""
    files = defaultdict(list)
    with storage.refusing(f"The approved documents of {root} cannot be read"):
        for entry in storage.starting(_folder(root)):
            if parts := FILE_NAME.search(entry.location):
                files[parts[1]].append((parts[2], (entry.location, entry.version)))
        wanted = [file for ranked in files.values() for _, file in sorted(ranked)[-KEPT:]]
        new = [file for file in wanted if file not in known]
        read = dict(zip(new, ahead(_read, [location for location, _ in new], 16), strict=True))
    return {file: lesson for file in wanted if (lesson := known.get(file) or read[file])}


def _read(location: str) -> Lesson | None:
    data = storage.read_if_there(location)  # the approval may have been withdrawn since the listing
    try:
        return Lesson.model_validate_json(data) if data else None
    except ValidationError:
        log.warning(f"{location} is damaged, or was written by a later seetell. Nothing is learned from it.")
        return None


def _folder(root: str) -> str:
    return f"{root.rstrip('/')}/{FOLDER}/"
