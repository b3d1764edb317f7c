"""The Ray Serve application: one gateway in front of as many model replicas as the load needs."""

from typing import Any

from ray import serve
from ray.serve.config import BackpressureConfig

from seetell.core.errors import UsageError
from seetell.serve.allow import Allowed
from seetell.serve.gateway import Gateway
from seetell.serve.guard import Access
from seetell.serve.options import Options
from seetell.serve.refusal import RETRY_AFTER
from seetell.serve.replica import BATCH, Worker

SPARE = 1000  # requests beyond the capacity that reach the gateway, to be refused in JSON and at once
COMMON = {
    "health_check_period_s": 2,  # also how soon a dead replica is missed
    "graceful_shutdown_wait_loop_s": 0.5,
    "logging_config": {"enable_access_log": False, "log_level": "WARNING"},
}


def build(args: dict[str, Any]) -> Any:
    """For config.yaml. It cannot know which address Serve binds, so it always needs a key."""
    return application(Options(**args), Access.from_environment(loopback=False))


def application(options: Options, access: Access, own_cores: int | None = None) -> Any:
    Allowed(options.allow)  # refuses a wrong prefix now, and not in a replica
    if options.min_replicas > options.max_replicas:
        raise UsageError(f"--min-replicas is above --max-replicas, which is {options.max_replicas}.")
    workers = serve.deployment(
        Worker,
        ray_actor_options={"num_cpus": 1},
        max_ongoing_requests=BATCH,
        autoscaling_config={
            "min_replicas": options.min_replicas,
            "max_replicas": options.max_replicas,
            "target_ongoing_requests": 1.25,  # a replica has one core, so a second document already waits
            "metrics_interval_s": 1,
            "look_back_period_s": 5,
            "upscale_delay_s": 2,
            "downscale_delay_s": 120,
        },
        **COMMON,
    )
    gateway = serve.deployment(
        serve.ingress()(Gateway),
        name="Gateway",
        ray_actor_options={"num_cpus": 0},
        max_ongoing_requests=options.capacity + SPARE,
        max_queued_requests=options.capacity + SPARE,  # in Ray's proxy, while the gateway restarts
        backpressure_config=BackpressureConfig(retry_after_s=RETRY_AFTER),
        **COMMON,
    )
    return gateway.bind(workers.bind(options.worker_settings, own_cores), options, access)
