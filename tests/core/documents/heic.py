"""HEIC files laid out as a phone's are, a grid of HEVC tiles. The usual encoder is GPL, so the tiles are raw samples.

The syntax is that of ITU-T H.265, section 7.3, and of ISO/IEC 23008-12.
"""

import re
import struct

from PIL import ExifTags, Image

TILE = 32  # px: one coding unit, and the largest that may hold raw samples
PROFILE = bytes([1, 0x60, 0, 0, 0, 0x90, 0, 0, 0, 0, 0, 30])  # Main, level 1
RAW_UNIT, END_OF_SLICE = b"\x86\x80", b"\xfe\x80"  # as the arithmetic coder writes them from its first state


def golomb(*numbers):
    return "".join(f"{number + 1:b}".zfill(2 * (number + 1).bit_length() - 1) for number in numbers)


def closed(bits):
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def unit(kind, payload):
    return bytes([kind << 1, 1]) + re.sub(rb"\0\0(?=[\0-\3])", b"\0\0\3", payload)


def box(name, *parts):
    return struct.pack(">I4s", 8 + sum(map(len, parts)), name) + b"".join(parts)


def configuration():
    profile, buffers = f"{int.from_bytes(PROFILE):096b}", "1" + golomb(0, 0, 0)
    video = "0000110000000001" + "1" * 16 + profile + buffers + "000000" + golomb(0) + "00"
    sequence = "00000001" + profile + golomb(0, 1, TILE, TILE) + "0" + golomb(0, 0, 0) + buffers
    sequence += golomb(2, 0, 0, 3, 0, 0) + "0001" + "01110111" + golomb(2, 0) + "1" + golomb(0) + "00000"
    picture = golomb(0, 0) + "0000000" + golomb(0, 0, 0) + "000" + golomb(0, 0) + "0000000000" + golomb(0) + "00"
    units = {kind: unit(kind, closed(bits)) for kind, bits in enumerate([video, sequence, picture], 32)}
    arrays = [struct.pack(">BHH", 128 | kind, 1, len(data)) + data for kind, data in units.items()]
    return box(b"hvcC", b"\1", PROFILE, bytes.fromhex("f000fcfdf8f800000f03"), *arrays)


def tile(grey):
    header, colour = closed("10" + golomb(0, 2, 0)), b"\x80" * (TILE * TILE // 2)
    data = unit(19, header + RAW_UNIT + grey.tobytes() + colour + END_OF_SLICE)
    return struct.pack(">I", len(data)) + data


def heic(grey, quarter_turns=0):
    """A viewer turns the image anticlockwise so often. As a phone does, the file says so again in its EXIF."""
    xs, ys, plain = range(0, grey.width, TILE), range(0, grey.height, TILE), bytes(4)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = (1, 8, 3, 6)[quarter_turns]
    items = [
        (b"grid", struct.pack(">4B2H", 0, 0, len(ys) - 1, len(xs) - 1, *grey.size)),
        (b"Exif", struct.pack(">I", 6) + exif.tobytes()),
        *((b"hvc1", tile(grey.crop((x, y, x + TILE, y + TILE)))) for y in ys for x in xs),
    ]
    count, tiles, kinds, places, body = struct.pack(">H", len(items)), range(3, len(items) + 1), [], [], b""
    for number, (kind, data) in enumerate(items, 1):
        kinds.append(box(b"infe", struct.pack(">B2xBH2x4sx", 2, number > 1, number, kind)))
        places.append(struct.pack(">4H2I", number, 1, 0, 1, len(body), len(data)))
        body += data
    grid = box(b"dimg", struct.pack(f">{len(tiles) + 2}H", 1, len(tiles), *tiles))
    sizes = [box(b"ispe", plain, struct.pack(">2I", *size)) for size in (grey.size, (TILE, TILE))]
    properties = box(b"ipco", *sizes, configuration(), box(b"irot", bytes([quarter_turns])))
    uses = [struct.pack(">H3B", n, 2, *((128 | 3, 2) if n > 1 else (1, 128 | 4))) for n in (1, *tiles)]
    return box(b"ftyp", b"heic", plain, b"mif1heic") + box(
        b"meta",
        plain,
        box(b"hdlr", bytes(8), b"pict", bytes(13)),
        box(b"pitm", plain, struct.pack(">H", 1)),
        box(b"iinf", plain, count, *kinds),
        box(b"iref", plain, grid, box(b"cdsc", struct.pack(">3H", 2, 1, 1))),
        box(b"iprp", properties, box(b"ipma", plain, struct.pack(">I", len(uses)), *uses)),
        box(b"iloc", b"\1\0\0\0\x44\0", count, *places),
        box(b"idat", body),
    )
