import numpy as np
from PIL import Image
from typer.testing import CliRunner

from seetell.cli import app
from tests.serve.samples import photo, receipt, red_box


def test_draw_outlines_the_total_on_a_picture_of_each_page(tmp_path):
    files = {"one/a.pdf": receipt(rotated=True), "two/a.jpg": photo(turned=True), "two/b.pdf": receipt(pages=2)}
    for name, data in (files | {"two/bad.pdf": b"%PDF-1.4"}).items():
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(data)
    run = CliRunner().invoke(app, ["extract", str(tmp_path / "in"), "--json", "--draw", str(tmp_path / "drawn")])
    assert (run.exit_code, len(run.stdout.splitlines())) == (1, 4)
    pictures = list(tmp_path.glob("drawn/a-*.png"))
    assert len(list(tmp_path.glob("drawn/b-*.png"))) == len(pictures) == 2
    for image in map(Image.open, pictures):
        left, top, right, bottom = red_box(image)
        between_digits = np.asarray(image.crop((left, top, right, bottom))).reshape(-1, 3).min(axis=1).max()
        assert between_digits < 245  # the paper is tinted there
        assert min(image.getpixel((left - 80, (top + bottom) // 2))) > 250
