"""Ray Serve has each replica listen for its peers on all addresses, and offers no setting for it."""

from ray.serve._private import replica


def keep_replica_on_loopback() -> None:
    """Call it in a deployment's constructor, which runs before the port is opened. Only for a Ray of one machine."""
    add_port = replica.add_port_to_grpc_server
    replica.add_port_to_grpc_server = lambda server, address: add_port(server, address.replace("[::]", "127.0.0.1"))
