"""What a server is told, by `seetell serve` or by the `args` of config.yaml."""

from pydantic import BaseModel, ConfigDict, Field

from seetell.settings import Settings

KEY_VARIABLE = "SEETELL_API_KEY"
QUEUE_PER_REPLICA = 8


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    settings: Settings = Settings()
    allow: list[str] = []
    max_megabytes: float = Field(default=100, gt=0)
    min_replicas: int = Field(default=1, ge=1)
    max_replicas: int = Field(default=1, ge=1)
    queue: int | None = Field(default=None, ge=1)  # documents in hand or waiting, beyond which the answer is 503

    @property
    def max_bytes(self) -> int:
        return round(self.max_megabytes * 1e6)

    @property
    def capacity(self) -> int:
        return self.queue or QUEUE_PER_REPLICA * self.max_replicas
