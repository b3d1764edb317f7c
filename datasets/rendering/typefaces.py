"""Open typefaces and their glyphs, all scaled to one cap height.

`debian-packages.txt` lists the typefaces that the shipped models learned from. Where none is installed,
matplotlib's DejaVu serves.
"""

import random
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

LINE, CAP = 32, 22  # px: a line's box, and the capitals centred in it
CANVAS, BASELINE = 48, 35  # px: the box with room for accents and descenders
WIDE = 30  # px: a CJK character's advance. It is the same in every face, so that measuring one needs no CJK font.

Kind = Literal["mono", "sans", "serif", "display", "pixel", "foreign"]
FILE_NAMES: dict[Kind, str] = {
    "foreign": r"uming|wqy-zenhei|ipag\.|DejaVuSans\.|FreeSerif\.",
    "pixel": r"(12x24|10x20|9x15B?|9x18B?|8x13B?|7x14B?|6x1[03]|5x8)(-ISO8859-1)?\.pcf|(12x24|8x16)\.pcf"
    r"|ter-u(16|20|24)[nb]_unicode|spleen-(8x16|12x24|16x32)\.otf|DotGothic|neep(-alt)?-iso8859-1-10x20"
    r"|Px(437|Plus)_IBM_(VGA8|EGA8|MDA|BIOS-2y)\.|TerminusTTF",
    "mono": r"(?!.*(Serif|Ultra|Wide)).*Mono|3270-|agave|Anonymous|Courier|cmun(tt|tb|btl)|FiraCode|Hack-|Inconsolata"
    r"|ipag\.|Monoid|mononoki|OCR[AB]\.|PTM|VL-Gothic|uming",
    "sans": r"DejaVuSans|LiberationSans|NimbusSans|FreeSans|Carlito|Roboto(Condensed)?-|OpenSans|Lato-|Inter-|Cabin-"
    r"|Cantarell|ClearSans|Karla|Manrope|Oxygen-Sans|PT[SNC]\d|B612-|Go-(Regular|Bold|Medium)|tahoma|URWGothic"
    r"|cmunss|wqy-zenhei",
    "serif": r"DejaVuSerif|LiberationSerif|NimbusRoman|Caladea|EBGaramond12-(Reg|Bold)|LinLibertine_R|P052|C059"
    r"|URWBookman|PTF\d|cmun(rm|bx|ti)|Vollkorn-|RobotoSlab",
    "display": r"Bebas|ComicNeue-|Dosis|LeagueSpartan|lobster|Play-|Quicksand|routed-gothic|Yanone|Z003",
}
SLANTED = re.compile(r"Ital|Obl|-It\b|_R.?I|56F|76F| B?I\.|Ita\.")
UNFIT = re.compile(r"Thin|Hairline|ExtraLight|Display\.|Retina|Tamil|Monoisome|Minus|\[", re.IGNORECASE)


class Glyph(NamedTuple):
    ink: np.ndarray  # [CANVAS, width], 0 to 255
    left: int


@dataclass(frozen=True)
class Face:
    path: str
    grid: int = 0  # printer dots in a capital's height; 0 draws the outline itself
    dotted: bool = False  # round dots with gaps, as from an impact printer

    def bold(self) -> "Face":
        """The family's bold weight where it is installed, or else this face."""
        path = Path(self.path)
        stem = re.sub(r"-?(Regular|Book|Roman|Light|Medium)$", "", path.stem)
        found = [p for tail in ("-Bold", "Bold") if (p := path.with_stem(stem + tail)).exists()]
        return Face(str(found[0]), self.grid, self.dotted) if found else self


@cache
def bundled() -> Path:
    spec = find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Generating documents needs the `train` extra.", name="matplotlib")
    return Path(spec.origin).parent / "mpl-data/fonts/ttf"


@cache
def families(kind: Kind) -> list[list[str]]:
    """The installed files of a kind, grouped so that a family of many weights is not drawn more often."""
    folders = [Path("/usr/share/fonts"), Path("/usr/share/wine/fonts"), Path.home() / ".local/share/fonts", bundled()]
    files = {p.name: p for f in folders for p in f.rglob("*") if p.suffix in (".ttf", ".otf", ".ttc", ".gz")}
    grouped: dict[str, list[str]] = {}
    for name, path in sorted(files.items()):
        if re.match(FILE_NAMES[kind], name) and not UNFIT.search(name) and (kind != "sans" or "Mono" not in name):
            grouped.setdefault(re.split(r"[-_. ]|Bold|Obl|(?<=PT.)\d", name)[0], []).append(str(path))
    return list(grouped.values()) or [[str(bundled() / "DejaVuSansMono.ttf")]]


def choose_face(rng: random.Random, kind: Kind, italic: bool = False) -> Face:
    """A face of that kind, more often of regular weight than not."""
    return Face(rng.choices(*rng.choice(_styled(kind, italic)))[0])


@cache
def _styled(kind: Kind, italic: bool) -> list[tuple[list[str], list[int]]]:
    """For each family, its files of that slant and how often to draw each."""
    styled = []
    for family in families(kind):
        slanted = [path for path in family if SLANTED.search(Path(path).name)]
        paths = (slanted if italic else [path for path in family if path not in slanted]) or family
        styled.append((paths, [1 if re.search(r"Bold|Black|Heavy|Light|Demi", Path(p).name) else 4 for p in paths]))
    return styled


def choose_printer_face(rng: random.Random) -> Face:
    """A till printer's face: a bitmap font, or a fixed-pitch outline put on a thermal or dot-matrix grid."""
    draw = rng.random()
    if draw < 0.3:
        return choose_face(rng, "pixel")
    if draw < 0.38:
        return Face(choose_face(rng, "pixel").path, dotted=True)
    path = choose_face(rng, "mono").path
    if draw < 0.48:
        return Face(path, rng.choice([8, 9, 11]), dotted=True)
    return Face(path, rng.choice([0, 0, 13, 17]))


@lru_cache(2048)
def _font(path: str, grid: int) -> tuple[ImageFont.FreeTypeFont, float]:
    """The font at the wanted cap height (a bitmap font at its only one), and the scale that brings it to CAP."""
    for size in (100, *range(6, 33)):
        try:
            font = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
            break
        except OSError:
            continue
    if size == 100:
        font = font.font_variant(size=100 * (grid or CAP) / -font.getbbox("H", anchor="ls")[1])
    ink = _draw(font, "H", "L")[0].getbbox()
    return font, CAP / (ink[3] - ink[1] if ink else CAP)


def _draw(font: ImageFont.FreeTypeFont, char: str, mode: str) -> tuple[Image.Image, int, int]:
    left, top, right, bottom = map(int, font.getbbox(char, mode, anchor="ls"))
    image = Image.new("L", (max(1, right - left), max(1, bottom - top)))
    pen = ImageDraw.Draw(image)
    pen.fontmode = mode
    pen.text((-left, -top), char, 255, font, anchor="ls")
    return image, left, top


@lru_cache(50_000)
def has_glyph(face: Face, char: str) -> bool:
    font = _font(face.path, face.grid)[0]
    image = _draw(font, char, "L")[0]
    return char.isspace() or (image.getbbox() is not None and image != _missing_glyph(face.path, face.grid))


@lru_cache(2048)
def _missing_glyph(path: str, grid: int) -> Image.Image:
    return _draw(_font(path, grid)[0], "\U0010fffd", "L")[0]


def _is_wide(char: str) -> bool:
    return unicodedata.east_asian_width(char) in "WF"


def _serving(face: Face, char: str) -> Face:
    """A character that the face lacks comes from DejaVu, as it would on a real computer."""
    if char.isascii() or has_glyph(face, char):
        return face
    for path, *_ in reversed(families("foreign")) if _is_wide(char) else ():  # The last, WenQuanYi, has the most.
        if has_glyph(Face(path), char):
            return Face(path)
    return Face(str(bundled() / "DejaVuSans.ttf"), face.grid, face.dotted)


@lru_cache(200_000)
def advance(face: Face, char: str) -> float:
    if _is_wide(char):
        return WIDE
    face = _serving(face, char)
    font, scale = _font(face.path, face.grid)
    return font.getlength(char, "1" if face.grid else "L") * scale


@lru_cache(200_000)
def glyph(face: Face, char: str) -> Glyph:
    face = _serving(face, char)
    font, scale = _font(face.path, face.grid)
    mode = "1" if face.grid else "L"
    image, left, top = _draw(font, char, mode)
    size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
    if face.dotted and scale > 1.7:
        dot = np.maximum(0, 1 - np.maximum(0, np.hypot(*np.mgrid[-2.5:3, -2.5:3]) - 2.1) * 1.5)
        image = Image.fromarray(np.kron(np.asarray(image), dot).astype(np.uint8))
    elif scale > 1.2:
        image = image.resize((image.width * 3, image.height * 3), Image.Resampling.NEAREST)
    canvas = Image.new("L", (size[0], CANVAS))
    canvas.paste(image.resize(size, Image.Resampling.BILINEAR), (0, BASELINE + round(top * scale)))
    return Glyph(np.asarray(canvas), round(left * scale))
