"""Ray Serve has each replica listen for its peers on all addresses, and offers no setting for it."""

import ray
from ray.serve._private import replica


def keep_replica_on_node_address() -> None:
    """Call it in a deployment's constructor, which runs before the port is opened.

    Peers connect to the node's address alone. For a private Ray that is loopback.
    """
    node, add_port = ray.util.get_node_ip_address(), replica.add_port_to_grpc_server
    host = f"[{node}]" if ":" in node else node
    replica.add_port_to_grpc_server = lambda server, address: add_port(server, address.replace("[::]", host))
