"""Where a server listens."""

import socket

from seetell.core import storage


def listen(host: str, port: int) -> socket.socket:
    with storage.refusing(f"Port {port} of {host} cannot be used"):
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)


def address(host: str, port: int) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"
