"""A user's session, from S3 to S3. test_privacy.py runs it in a network namespace that has nothing but loopback."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import requests
from moto.server import ThreadedMotoServer

SEETELL = [sys.executable, "-P", "-m", "seetell"]
RECEIPT = Path(__file__).parent.parent / "examples/files/kassenbon.jpg"
SET_FLAGS, UP = 0x8914, 1  # Linux's SIOCSIFFLAGS and IFF_UP


def start_loopback():
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_FLAGS, struct.pack("16sH22x", b"lo", UP))


def start_s3():
    ThreadedMotoServer("127.0.0.1", urlsplit(os.environ["AWS_ENDPOINT_URL"]).port, verbose=False).start()
    client = boto3.client("s3")
    client.create_bucket(Bucket="mine")
    client.put_object(Bucket="mine", Key="in/receipt.jpg", Body=RECEIPT.read_bytes())


def seetell(*arguments):
    return json.loads(subprocess.run([*SEETELL, *arguments, "--json"], stdout=subprocess.PIPE, check=True).stdout)


def served():
    command = [*SEETELL, "serve", "--allow", "s3://mine/", "--max-replicas", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            next(line for line in server.stderr if "http://127.0.0.1:8000/" in line)
            return requests.post("http://127.0.0.1:8000/v1/extract", json={"uri": "s3://mine/in/receipt.jpg"}).json()
        finally:
            server.terminate()
            server.communicate()


if __name__ == "__main__":
    start_loopback()
    start_s3()
    outcomes = {
        "extract": seetell("extract", "s3://mine/in/", "--marks")["status"],
        "bulk": seetell("extract", "s3://mine/in/", "--out", "s3://mine/out/")["done"],
        "serve": served()["status"],
    }
    print(json.dumps(outcomes))
