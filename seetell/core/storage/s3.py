"""Objects in S3, by the usual AWS settings. `local` has the same functions.

Requests go through s3fs's client and not its paths, which take `*`, `[` and `?versionId=` in a key for syntax.
"""

import errno
import functools
import random
import re
import time
from collections.abc import Iterator
from typing import Any

import aiohttp
import s3fs
from botocore import exceptions as boto
from fsspec.asyn import sync
from fsspec.utils import glob_translate

from seetell.core.storage.entry import Entry

WAITS = (0.1, 0.2, 0.5, 1, 2, 4, 8, 15)  # seconds before each further attempt
QUICK_ATTEMPTS = 3  # for a server that has never answered, which is more likely a wrong address than a fault
PASSING_CODES = {"RequestTimeout", "Throttling", "ThrottlingException", "RequestLimitExceeded", "SlowDown"}
NETWORK_FAULTS = (boto.ConnectionError, boto.HTTPClientError, boto.IncompleteReadError, aiohttp.ClientError, OSError)


def find(location: str) -> Entry | None:
    """The object of this very name."""
    if not _split(location)[1] or location.endswith("/"):
        return None
    first = next(starting(location, page_size=1), None)  # unlike HEAD, a listing says why it is refused
    return first if first and first.location == location else None


def walk(folder: str) -> Iterator[Entry]:
    return starting(folder if folder.endswith("/") else folder + "/")


def starting(prefix: str, page_size: int = 1000) -> Iterator[Entry]:
    """The objects whose location starts so, by key, a page at a time."""
    bucket, start = _split(prefix)
    onward: dict[str, str] = {}
    while True:
        page = _request("list_objects_v2", prefix, Prefix=start, MaxKeys=page_size, **onward)
        for item in page.get("Contents", []):
            version = item.get("ETag", "").strip('"') or f"{item['Size']}-{item['LastModified'].timestamp()}"
            yield Entry(f"s3://{bucket}/{item['Key']}", item["Size"], version)
        if not page.get("IsTruncated"):
            return
        onward = {"ContinuationToken": page["NextContinuationToken"]}


def match(pattern: str) -> Iterator[Entry]:
    matches = re.compile(glob_translate(pattern) + "|" + glob_translate(pattern.rstrip("/") + "/**")).match
    return (entry for entry in starting(re.split(r"[*?\[]", pattern)[0]) if matches(entry.location))


def read(location: str, limit: int | None = None, start: int = 0) -> bytes:
    span = {"Range": f"bytes={start}-{start + limit - 1 if limit else ''}"} if limit or start else {}
    return _request("get_object", location, Key=_split(location)[1], **span)["Body"]


def write(location: str, data: bytes) -> None:
    _request("put_object", location, Key=_split(location)[1], Body=data)


def delete(location: str) -> None:
    _request("delete_object", location, Key=_split(location)[1])


def _split(location: str) -> tuple[str, str]:
    bucket, _, key = location.removeprefix("s3://").partition("/")
    return bucket, key


class _Connection:
    def __init__(self) -> None:
        # Retries are `_request`'s, because botocore's do not cover a reply that breaks off.
        config = {"retries": {"total_max_attempts": 1}, "connect_timeout": 3, "read_timeout": 30}
        self.files = s3fs.S3FileSystem(config_kwargs=config, skip_instance_cache=True)
        self.client = self.files.connect()
        self.answered = False

    def send(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        async def whole_reply() -> dict[str, Any]:
            reply = await getattr(self.client, operation)(**arguments)
            if "Body" in reply:
                reply["Body"] = await reply["Body"].read()
            return reply

        reply = sync(self.files.loop, whole_reply)
        self.answered = True
        return reply


_connection = functools.cache(_Connection)


def _request(operation: str, location: str, **arguments: Any) -> dict[str, Any]:
    """One request, repeated while its fault may pass. One that never passes is a `ConnectionError`."""
    bucket, attempt = _split(location)[0], 0
    while True:
        try:
            return _connection().send(operation, {"Bucket": bucket, **arguments})
        except boto.ClientError as error:
            status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
            answer = f"S3 answered {code} ({(error.response['Error'].get('Message') or 'no reason').rstrip('.')})"
            if not (status >= 500 or status == 429 or code in PASSING_CODES):
                raise _refusal(code, answer, bucket) from error
            if attempt == len(WAITS):
                raise ConnectionError(errno.EIO, answer) from error
        except NETWORK_FAULTS as error:
            if attempt >= (len(WAITS) if _connection().answered else QUICK_ATTEMPTS - 1):
                server = _connection().client.meta.endpoint_url
                raise ConnectionError(errno.EIO, f"S3 at {server} does not answer ({type(error).__name__})") from error
        except boto.NoCredentialsError as error:
            advice = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the machine a role"
            raise OSError(errno.EACCES, f"no AWS credentials were found; {advice}") from error
        except boto.ParamValidationError as error:
            raise OSError(errno.EINVAL, f"{bucket!r} is not a bucket's name") from error
        except (boto.BotoCoreError, ValueError) as error:
            raise OSError(errno.EINVAL, f"the AWS settings do not work: {error}") from error
        time.sleep(WAITS[attempt] * random.uniform(0.5, 1))
        attempt += 1


def _refusal(code: str | None, answer: str, bucket: str) -> OSError:
    if code == "NoSuchKey":
        return OSError(errno.ENOENT, "there is no such object")
    if code == "NoSuchBucket":
        return OSError(errno.ENXIO, f"the bucket {bucket!r} does not exist")
    return OSError(errno.EIO, answer)
