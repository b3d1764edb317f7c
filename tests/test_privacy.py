"""Where seetell sends anything, as the kernel sees it: native code and Ray's own processes count too."""

import ipaddress
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

SEALED = ["unshare", "--map-root-user", "--net"]  # nothing can leave, whatever is tried
STRACE = ["strace", "--follow-forks", "--seccomp-bpf", "--string-limit=0", "--signal=none", "--quiet=all"]
CALLS = "--trace=execve,connect,sendto,sendmsg,sendmmsg"
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?inet_(?:addr\(|pton\(AF_INET6, )"(?:::ffff:)?([^"]+)"')
DNS = 53  # a resolver on loopback would pass the name on


def addresses(trace):
    return {(host, int(port)) for port, host in ADDRESS.findall(trace)}


def outward(trace):
    return {
        (host, port) for host, port in addresses(trace) if port == DNS or not ipaddress.ip_address(host).is_loopback
    }


def test_a_trace_is_judged_by_its_addresses_and_name_lookups():
    trace = """
    7 connect(3, {sa_family=AF_INET, sin_port=htons(443), sin_addr=inet_addr("192.0.2.1")}, 16) = -1 ENETUNREACH
    7 sendto(3, ""..., 9, 0, {sa_family=AF_INET, sin_port=htons(53), sin_addr=inet_addr("127.0.0.53")}, 16) = 9
    8 connect(4, {sa_family=AF_INET6, sin6_port=htons(80), inet_pton(AF_INET6, "2001:db8::1", &sin6_addr)}, 28) = -1
    8 connect(4, {sa_family=AF_INET6, sin6_port=htons(9), inet_pton(AF_INET6, "::ffff:127.0.0.1", &sin6_addr)}, 28) = 0
    """
    assert outward(trace) == {("192.0.2.1", 443), ("127.0.0.53", 53), ("2001:db8::1", 80)}


def test_extract_the_bulk_job_and_serve_send_nothing_beyond_loopback_and_the_named_s3(tmp_path):
    if not shutil.which("unshare") or subprocess.run([*SEALED, "true"], capture_output=True).returncode:
        pytest.skip("This machine gives no network namespace.")
    assert shutil.which("strace"), "This test needs strace, which `make test` installs."
    command = [*SEALED, *STRACE, CALLS, "-o", "trace", sys.executable, "-P", Path(__file__).with_name("sealed.py")]
    # Without the switches that importing seetell has set here, so that each command must set them itself.
    env = {name: value for name, value in os.environ.items() if not re.search(r"(?i)telemetry|usage_stats|proxy", name)}
    env = {name: value for name, value in env.items() if not name.startswith(("RAY_ENABLE", "RAY_AUTH"))}
    with tempfile.TemporaryDirectory(prefix="ray-") as short:  # sockets' paths are limited
        env |= {"HOME": str(tmp_path), "RAY_TMPDIR": short, "RAY_worker_niceness": "0"}
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {"extract": "ok", "bulk": 1, "serve": "ok"}

    trace = (tmp_path / "trace").read_text()
    raylets = re.findall(r'execve\("[^"]*/raylet"', trace)
    assert len(raylets) == 2 and len(addresses(trace)) > 10  # so the trace did follow Ray's processes
    assert outward(trace) == set()
