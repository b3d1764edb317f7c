"""Objects in S3, by the usual AWS settings. `local` has the same functions."""

import errno
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from fsspec.utils import glob_translate

from seetell.core.storage.entry import Entry
from seetell.core.storage.s3_client import request

PART_BYTES = 64 << 20  # a larger file goes up in parts, as S3 limits a request, and a fault then repeats only one part


def find(location: str) -> Entry | None:
    """The object of this very name."""
    if not _split(location)[1] or location.endswith("/"):
        return None
    try:
        first = next(starting(location, page_size=1), None)  # unlike HEAD, a listing says why it is refused
    except PermissionError as refusal:
        try:  # the right to read an object does not include the right to list it
            head = request("head_object", location, Key=_split(location)[1])
        except OSError:
            raise refusal from None
        return Entry(location, head["ContentLength"], _version(head, head["ContentLength"]))
    return first if first and first.location == location else None


def walk(folder: str) -> Iterator[Entry]:
    return starting(folder if folder.endswith("/") else folder + "/")


def starting(prefix: str, page_size: int = 1000) -> Iterator[Entry]:
    """The objects whose location starts so, by key, a page at a time."""
    bucket, start = _split(prefix)
    onward: dict[str, str] = {}
    while True:
        page = request("list_objects_v2", prefix, Prefix=start, MaxKeys=page_size, **onward)
        for item in page.get("Contents", []):
            yield Entry(f"s3://{bucket}/{item['Key']}", item["Size"], _version(item, item["Size"]))
        if not page.get("IsTruncated"):
            return
        onward = {"ContinuationToken": page["NextContinuationToken"]}


def match(pattern: str) -> Iterator[Entry]:
    matches = re.compile(glob_translate(pattern) + "|" + glob_translate(pattern.rstrip("/") + "/**")).match
    return (entry for entry in starting(re.split(r"[*?\[]", pattern)[0]) if matches(entry.location))


def fetch(location: str, limit: int | None, start: int) -> tuple[bytes, str]:
    span = {"Range": f"bytes={start}-{start + limit - 1 if limit else ''}"} if limit or start else {}
    reply = request("get_object", location, Key=_split(location)[1], **span)
    return reply["Body"], _version(reply, len(reply["Body"]))


def write(location: str, data: bytes) -> None:
    key = _split(location)[1]
    if len(data) <= PART_BYTES:
        request("put_object", location, Key=key, Body=data)
        return
    upload = {"Key": key, "UploadId": request("create_multipart_upload", location, Key=key)["UploadId"]}
    try:
        parts = []
        for number, start in enumerate(range(0, len(data), PART_BYTES), 1):
            reply = request("upload_part", location, **upload, PartNumber=number, Body=data[start : start + PART_BYTES])
            parts.append({"PartNumber": number, "ETag": reply["ETag"]})
        request("complete_multipart_upload", location, **upload, MultipartUpload={"Parts": parts})
    except BaseException:
        with suppress(OSError):
            request("abort_multipart_upload", location, **upload)
        raise


def write_if_unchanged(location: str, data: bytes, before: tuple[bytes, str] | None) -> bool:
    """Write only if the object is as `fetch` gave it."""
    condition = {"IfMatch": before[1]} if before else {"IfNoneMatch": "*"}
    try:
        request("put_object", location, Key=_split(location)[1], Body=data, **condition)
    except (FileExistsError, FileNotFoundError):
        return False
    except OSError as error:
        if error.errno != errno.ENOSYS:
            raise
        write(location, data)  # some S3-compatible stores have no conditional write
    return True


def delete(location: str) -> None:
    request("delete_object", location, Key=_split(location)[1])


def _version(facts: dict[str, Any], size: int) -> str:
    return facts.get("ETag", "").strip('"') or f"{size}-{facts['LastModified'].timestamp()}"


def _split(location: str) -> tuple[str, str]:
    bucket, _, key = location.removeprefix("s3://").partition("/")
    return bucket, key
