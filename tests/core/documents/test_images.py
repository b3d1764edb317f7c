import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps, TiffImagePlugin

from seetell.core.documents import load_pages, page
from seetell.core.errors import DocumentError
from tests.core.documents.heic import heic
from tests.core.documents.making import saved


def sheet():
    image = Image.new("L", (96, 64), 255)
    ImageDraw.Draw(image).rectangle((8, 8, 39, 23), fill=0)
    return image


def shows(found, wanted):
    return found.size == wanted.size and np.abs(np.array(found, int) - np.array(wanted, int)).mean() < 4


def refusal(data):
    with pytest.raises(DocumentError) as caught:
        for found in load_pages(data):
            found.image()
    return caught.value


def ink_on_glass(colour):
    image = Image.new("RGBA", (96, 64), colour)
    image.putalpha(ImageOps.invert(sheet()))
    return image


@pytest.mark.parametrize(
    ("image", "kind"),
    [
        (sheet(), "JPEG"),
        (sheet().convert("RGB").convert("CMYK"), "JPEG"),
        (sheet().convert("P"), "PNG"),
        (sheet().convert("1"), "TIFF"),
        (sheet(), "WEBP"),
        (sheet(), "GIF"),
        (sheet().convert("1"), "BMP"),
        (sheet(), "AVIF"),
        (sheet(), "JPEG2000"),
        (ink_on_glass("black"), "PNG"),
        (Image.fromarray(np.array(sheet(), np.uint16) * 257), "PNG"),
        (Image.fromarray(np.array(sheet(), np.uint16) * 16), "TIFF"),
    ],
)
def test_every_way_of_saving_gives_the_same_pixels(image, kind):
    (found,) = load_pages(saved(image, kind))
    assert (found.number, found.width, found.height, found.unit, found.lines) == (1, 96, 64, "px", None)
    assert shows(found.image(), sheet())
    assert shows(found.image("RGB"), sheet().convert("RGB"))


def test_white_ink_on_a_transparent_ground_stays_visible():
    (found,) = load_pages(saved(ink_on_glass("white"), "PNG"))
    assert shows(found.image(), ImageOps.invert(sheet()))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_the_frame_is_the_one_after_exif_orientation(kind, orientation):
    image = sheet()
    image.getexif()[0x0112] = orientation
    wanted = ImageOps.exif_transpose(image)
    (found,) = load_pages(saved(sheet(), kind, exif=image.getexif()))
    assert (found.width, found.height) == wanted.size
    assert shows(found.image(), wanted)


def test_a_phone_photo_with_a_preview_is_one_page():
    (found,) = load_pages(saved(sheet(), "MPO", save_all=True, append_images=[sheet().reduce(2)]))
    assert shows(found.image(), sheet())


def test_tiff_pages_come_in_any_order_and_without_thumbnails():
    file, negative = io.BytesIO(), ImageOps.invert(sheet())
    with TiffImagePlugin.AppendingTiffWriter(file) as tiff:
        for image, subfile in (sheet(), 2), (sheet().reduce(4), 1), (negative, 2):
            image.save(tiff, "TIFF", tiffinfo={254: subfile})
            tiff.newFrame()
    first, second = load_pages(file.getvalue())
    assert second.number == 2
    assert shows(second.image(), negative) and shows(first.image(), sheet()) and shows(second.image(), negative)


def test_a_fax_is_stretched_to_square_pixels():
    (found,) = load_pages(saved(sheet().resize((96, 32)).convert("1"), "TIFF", dpi=(200, 100), compression="group4"))
    assert (found.width, found.height) == found.image().size == (96, 64)


def test_a_108_megapixel_photo_loads_at_half_size():
    (found,) = load_pages(saved(Image.new("L", (12_000, 9_000), 255), "JPEG"))
    assert (found.width, found.image().size) == (12_000, (6_000, 4_500))


@pytest.mark.parametrize(
    ("data", "code"),
    [
        (b"", "empty"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "web_page"),
        (b"PK\x03\x04" + bytes(26) + b"[Content_Types].xml", "office_file"),
        (b"total 12.50", "unknown_format"),
        (b"\x00\x00\x00\x18ftypheic" + bytes(40), "damaged"),
    ],
)
def test_a_refusal_names_its_cause(data, code):
    assert refusal(data).code == code


@pytest.mark.parametrize("quarter_turns", range(4))
def test_a_heic_photo_is_joined_from_its_tiles_and_turned_as_a_viewer_shows_it(quarter_turns):
    stored = sheet().crop((0, 0, 90, 60))  # the last tiles overhang
    (found,) = load_pages(heic(stored, quarter_turns))
    wanted = stored.rotate(90 * quarter_turns, expand=True)
    assert (found.width, found.height) == wanted.size and shows(found.image(), wanted)
    assert refusal(heic(stored)[:-2000]).code == "damaged"


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "AVIF", "JPEG2000"])
@pytest.mark.parametrize("share", [0.01, 0.1, 0.5, 0.9])
def test_a_cut_file_is_refused(kind, share):
    data = saved(Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64), np.uint8)), kind)
    assert "truncated" in refusal(data[: int(len(data) * share)]).message


def test_too_many_pixels_are_refused_from_the_header():
    data = saved(sheet(), "PNG")
    header = b"IHDR" + struct.pack(">II", 30_000, 30_000) + data[24:29]
    assert refusal(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]).code == "too_many_pixels"


def test_too_many_pages_or_bytes_are_refused(monkeypatch):
    data = saved(sheet(), "TIFF", save_all=True, append_images=[sheet()] * 2)
    monkeypatch.setattr(page, "MAX_PAGES", 2)
    assert refusal(data).code == "too_many_pages"
    monkeypatch.setattr(page, "MAX_BYTES", 100)
    assert refusal(data).code == "too_many_bytes"
