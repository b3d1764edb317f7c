"""The one training loop as a Ray Train job: what `pretrain.py` and `finetune.py` share."""

import os

# Ray Train's harmless warnings about its own actors; without a dashboard, the first comes every second.
_NOISE = "Failed to query Ray Train Controller actor state|'PreemptionWatcher' .* has constructor arguments"
os.environ.setdefault("RAY_DEDUP_LOGS_SKIP_REGEX", _NOISE)  # Ray reads it on import
os.environ.setdefault("RAY_CHDIR_TO_TRIAL_DIR", "0")  # so that a relative path in an option keeps its meaning
