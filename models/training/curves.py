"""A run's curves and drawn predictions, for TensorBoard."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

FOLDER = "tensorboard"


def write(
    folder: Path, step: int, losses: list[dict[str, float]], figures: dict[str, float], pictures: dict[str, Image.Image]
) -> None:
    """`losses` are those of the steps that end at `step`. Each call makes a file, so that none is uploaded twice."""
    from torch.utils.tensorboard import SummaryWriter

    with tempfile.TemporaryDirectory() as draft:
        with SummaryWriter(draft) as writer:
            for number, parts in enumerate(losses, step - len(losses) + 1):
                for name, value in parts.items():
                    writer.add_scalar(f"train/{name}", value, number)
            for name, value in figures.items():
                writer.add_scalar(f"held_out/{name}", value, step)
            for name, picture in pictures.items():
                writer.add_image(name, np.asarray(picture.convert("RGB")), step, dataformats="HWC")
        # TensorBoard reads files in the order of their names, which its own names do not keep within a second.
        (folder / FOLDER).mkdir(exist_ok=True)
        shutil.move(next(Path(draft).iterdir()), folder / FOLDER / f"events.out.tfevents.{step:010}")
