"""One request to S3, with its credentials and retries.

Requests go through s3fs's client and not its paths, which take `*`, `[` and `?versionId=` in a key for syntax.
"""

import errno
import functools
import os
import random
import threading
import time
from typing import Any

import aiohttp
import s3fs
from botocore import exceptions as boto
from fsspec.asyn import sync

WAITS = (0.1, 0.2, 0.5, 1, 2, 4, 8, 15)  # seconds before each further attempt
QUICK_ATTEMPTS = 3  # until S3 has answered once, a fault is more likely a wrong setting than an outage
TRANSIENT_CODES = {"RequestTimeout", "Throttling", "ThrottlingException", "RequestLimitExceeded", "SlowDown"}
NETWORK_FAULTS = (boto.ConnectionError, boto.HTTPClientError, boto.IncompleteReadError, aiohttp.ClientError, OSError)
CREDENTIAL_FAULTS = (boto.NoCredentialsError, boto.CredentialRetrievalError, boto.MetadataRetrievalError)
READS = {"get_object", "head_object", "list_objects_v2"}
ERRNO_OF_STATUS = {403: errno.EACCES, 409: errno.EEXIST, 412: errno.EEXIST, 501: errno.ENOSYS}
NO_CREDENTIALS = (
    "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give the "
    "machine a role"
)


class _Connection:
    def __init__(self, anonymous: bool) -> None:
        config = {
            "retries": {"total_max_attempts": 1},  # botocore's retries do not cover a reply that breaks off
            "connect_timeout": 3,
            "read_timeout": 30,
            # Several S3-compatible stores reject the checksums that botocore sends by default.
            "request_checksum_calculation": os.environ.get("AWS_REQUEST_CHECKSUM_CALCULATION", "when_required"),
            "response_checksum_validation": os.environ.get("AWS_RESPONSE_CHECKSUM_VALIDATION", "when_required"),
        }
        self.files = s3fs.S3FileSystem(anon=anonymous, config_kwargs=config, skip_instance_cache=True)
        self.client = self.files.connect()

    def send(self, operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
        async def whole_reply() -> dict[str, Any]:
            reply = await getattr(self.client, operation)(**arguments)
            if "Body" in reply:
                reply["Body"] = await reply["Body"].read()
            return reply

        reply = sync(self.files.loop, whole_reply)
        _answered.set()
        return reply


_answered = threading.Event()
_signed = functools.cache(lambda: _Connection(anonymous=False))
_anonymous = functools.cache(lambda: _Connection(anonymous=True))


def request(operation: str, location: str, **arguments: Any) -> dict[str, Any]:
    """One request, repeated while its fault may pass. One that never passes is a `ConnectionError`."""
    bucket, attempt = location.removeprefix("s3://").partition("/")[0], 0
    while True:
        is_last = attempt >= (len(WAITS) if _answered.is_set() else QUICK_ATTEMPTS - 1)
        try:
            return _send(operation, {"Bucket": bucket, **arguments})
        except boto.ClientError as error:
            if not isinstance(fault := _fault(error, bucket), ConnectionError) or attempt == len(WAITS):
                raise fault from error
        except CREDENTIAL_FAULTS as error:
            _signed.cache_clear()  # a client keeps the outcome of its first look-up, and a machine's role may be slow
            if is_last:
                raise ConnectionError(errno.EACCES, NO_CREDENTIALS) from error
        except NETWORK_FAULTS as error:
            if is_last:
                server = _signed().client.meta.endpoint_url
                raise ConnectionError(errno.EIO, f"S3 at {server} does not answer ({type(error).__name__})") from error
        except boto.ParamValidationError as error:
            raise OSError(errno.EINVAL, f"{bucket!r} is not a bucket's name") from error
        except (boto.BotoCoreError, ValueError) as error:
            raise OSError(errno.EINVAL, f"the AWS settings do not work: {error}") from error
        time.sleep(WAITS[attempt] * random.uniform(0.5, 1))
        attempt += 1


def _send(operation: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Without credentials, a public bucket can still be read."""
    try:
        return _signed().send(operation, arguments)
    except boto.NoCredentialsError as no_credentials:
        if operation not in READS:
            raise
        try:
            return _anonymous().send(operation, arguments)
        except boto.ClientError as error:
            private = error.response["ResponseMetadata"]["HTTPStatusCode"] == 403
            raise (no_credentials if private else error) from None


def _fault(error: boto.ClientError, bucket: str) -> OSError:
    status, code = error.response["ResponseMetadata"]["HTTPStatusCode"], error.response["Error"].get("Code")
    answer = f"S3 answered {code} ({(error.response['Error'].get('Message') or 'no reason').rstrip('.')})"
    if code == "NoSuchKey":
        return OSError(errno.ENOENT, "there is no such object")
    if code == "NoSuchBucket":
        return OSError(errno.ENXIO, f"the bucket {bucket!r} does not exist")
    if code in TRANSIENT_CODES or (status not in ERRNO_OF_STATUS and (status >= 500 or status == 429)):
        return ConnectionError(errno.EIO, answer)
    return OSError(ERRNO_OF_STATUS.get(status, errno.EIO), answer)
