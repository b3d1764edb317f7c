"""What a server is told, by `seetell serve` or by the `args` of config.yaml."""

from pydantic import BaseModel, ConfigDict, Field

from seetell.settings import Settings

KEY_VARIABLE = "SEETELL_API_KEY"
QUEUE_PER_REPLICA = 8


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    settings: Settings = Settings()
    allow: list[str] = []
    keep: str | None = None  # the destination that holds the uploads, and whose documents the page lists
    max_megabytes: float = Field(default=100, gt=0)
    min_replicas: int = Field(default=1, ge=1)
    max_replicas: int = Field(default=1, ge=1)
    queue: int | None = Field(default=None, ge=1)  # documents in hand or waiting, beyond which the answer is 503

    @property
    def worker_settings(self) -> Settings:
        """A server that keeps a destination learns from its approvals."""
        return self.settings.model_copy(update={"learn_from": self.settings.learn_from or self.keep})

    @property
    def max_bytes(self) -> int:
        return round(self.max_megabytes * 1e6)

    @property
    def capacity(self) -> int:
        return self.queue or QUEUE_PER_REPLICA * self.max_replicas
