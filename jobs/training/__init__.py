"""The one training loop as a Ray Train job: what `pretrain.py` and `finetune.py` share."""

import os

# Ray Train warns of this every second on a Ray without a dashboard, where it is harmless. Ray reads it on import.
os.environ.setdefault("RAY_DEDUP_LOGS_SKIP_REGEX", "Failed to query Ray Train Controller actor state")
os.environ.setdefault("RAY_CHDIR_TO_TRIAL_DIR", "0")  # so that a relative path in an option keeps its meaning
