"""From HTML to a tree of boxes, with the few styles that decide where text stands."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from seetell.core.errors import DocumentError

MAX_TAGS = 50_000
MAX_DEPTH = 120  # elements below it give their text without any layout
MAX_RULES = 2_000  # of style sheets; later ones are ignored
BASE_SIZE = 14.0  # px

Display = Literal["block", "table", "row"]
UNSEEN = {"head", "script", "style", "template", "title", "svg", "select", "iframe", "object", "noembed", "datalist"}
BLOCKS = {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "div", "dl", "dt", "fieldset"),
    *("figure", "footer", "form", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol", "p"),
    *("pre", "section", "td", "th", "ul"),
}
SPACED = {"p", "h1", "h2", "h3", "h4", "hr", "ul", "ol", "blockquote"}
SIZES = {"h1": 2.0, "h2": 1.5, "h3": 1.2, "small": 0.85}  # relative to the parent's
ALIGNMENTS = {"left": 0.0, "start": 0.0, "center": 0.5, "right": 1.0, "end": 1.0}


class Text(NamedTuple):
    """Inline text, in which only a newline breaks the line."""

    text: str
    size: float
    is_fixed: bool  # whether it is set in a fixed pitch, and keeps its spaces


@dataclass
class Box:
    """A block stacks its children, a row sets them side by side, and a table aligns the cells of its rows."""

    display: Display
    children: list["Box | Text"] = field(default_factory=list)
    alignment: float = 0.0  # the share of a line's free room that lies to its left
    margin: float = 0.0  # px above and below
    span: int = 1  # columns of its table
    widths: tuple[float, float] | None = None  # the narrowest and the widest that it can be, once measured


class _Inherited(NamedTuple):
    size: float = BASE_SIZE
    alignment: float = 0.0
    is_fixed: bool = False


def parse(data: bytes) -> Box:
    if data.count(b"<") > MAX_TAGS:
        raise DocumentError("too_many_objects", f"The web page has more than {MAX_TAGS:,} tags. Print it to PDF.")
    document, root = LexborHTMLParser(data, encoding=True), Box("block")
    if document.body:
        _add(document.body, root, _Inherited(), _sheet_styles(document), 0)
    return root


def _declarations(css: str) -> dict[str, str]:
    pairs = (declaration.partition(":") for declaration in css.lower().replace("!important", "").split(";"))
    return {name.strip(): value.strip() for name, _, value in pairs}


def _sheet_styles(document: LexborHTMLParser) -> dict[int, dict[str, str]]:
    """Each element's declarations from the page's own style sheets. The later rule wins, and @-rules are left out."""
    styles: dict[int, dict[str, str]] = defaultdict(dict)
    css = re.sub(r"/\*.*?(\*/|\Z)|<!--|-->", "", " ".join(node.text() for node in document.css("style")), flags=re.S)
    rules, depth, selector = [], 0, ""
    for text, brace in re.findall(r"([^{}]*)([{}]|\Z)", css):
        if brace == "{" and depth == 0:
            selector = text.rpartition(";")[2].strip()
        elif depth == 1 and brace == "}" and re.search("display|visib|float|position|align|font-size|white-", text):
            rules.append((selector, text))
        depth = max(0, depth + (1 if brace == "{" else -1))
    for selector, text in rules[:MAX_RULES]:
        try:
            nodes = document.css(selector)
        except SelectolaxError:
            continue
        declarations = _declarations(text)
        for node in nodes:
            styles[node.mem_id] |= declarations
    return styles


def _add(node: LexborNode, parent: Box, outer: _Inherited, sheets: dict[int, dict[str, str]], depth: int) -> None:
    if node.is_text_node or (depth > MAX_DEPTH and node.is_element_node):
        text = node.text() if outer.is_fixed else re.sub(r"[ \t\r\n]+", " ", node.text())
        if outer.size >= 3 and (parent.display == "block" or text.strip()):  # mails hide their preview line in 1px
            parent.children.append(Text(text, outer.size, outer.is_fixed))
        return
    if not node.is_element_node or node.tag in UNSEEN:
        return
    tag, attributes = node.tag or "", node.attributes
    style = sheets.get(node.mem_id, {}) | _declarations(attributes.get("style") or "")
    if "hidden" in attributes or _is_hidden(style):
        return
    alignment = style.get("text-align") or style.get("float") or (attributes.get("align") or "").lower()
    inner = _Inherited(
        _font_size(style.get("font-size", ""), outer.size, SIZES.get(tag, 1.0)),
        0.0 if tag == "table" else ALIGNMENTS.get(alignment, 0.5 if tag == "center" else outer.alignment),
        outer.is_fixed or tag == "pre" or style.get("white-space", "").startswith("pre"),
    )
    if tag in ("br", "img", "input"):  # a picture shows its alternative text, as it does in a mail program
        shown = attributes.get("alt" if tag == "img" else "value") if attributes.get("type") != "hidden" else None
        if parent.display == "block":
            parent.children.append(Text("\n" if tag == "br" else f" {shown or ''} ", inner.size, False))
        return
    box = parent
    if display := _display(tag, style, parent):
        span = attributes.get("colspan") or ""
        box = Box(display, [], inner.alignment, 0.5 * inner.size * (tag in SPACED))
        box.span = max(1, int(span)) if re.fullmatch("[0-9]{1,2}", span) else 1
        _place(box, parent, style)
    elif parent.display == "block" and (style.get("display") == "inline-block" or style.get("position") == "absolute"):
        parent.children.append(Text(5 * "\xa0", inner.size, False))  # it stands apart, by a width that is not followed
    for child in node.iter(include_text=True):
        _add(child, box, inner, sheets, depth + 1)


def _is_hidden(style: dict[str, str]) -> bool:
    is_collapsed = style.get("overflow") == "hidden" and style.get("max-height") in ("0", "0px")
    return is_collapsed or any(
        style.get(name) == value for name, value in (("display", "none"), ("visibility", "hidden"), ("opacity", "0"))
    )


def _font_size(declared: str, inherited: float, default_factor: float) -> float:
    units = {"px": 1.0, "": 1.0, "pt": 4 / 3, "em": inherited, "rem": BASE_SIZE, "%": inherited / 100}
    length = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]*)?|\.[0-9]+)(px|pt|r?em|%|)", declared)
    return min(48.0, float(length[1]) * units[length[2]] if length else inherited * default_factor)


def _display(tag: str, style: dict[str, str], parent: Box) -> Display | None:
    """None for an element that makes no box of its own."""
    declared = style.get("display", "")
    if tag == "table" or declared == "table":
        return "table"
    if tag == "tr" or declared == "table-row":
        return "row"
    if tag in ("thead", "tbody", "tfoot"):
        return None
    if declared == "flex" and not style.get("flex-direction", "").startswith("column"):
        return "row"
    is_block = tag in BLOCKS and declared not in ("inline", "inline-block")
    return "block" if is_block or declared == "block" or _floats(style) or parent.display != "block" else None


def _floats(style: dict[str, str]) -> bool:
    return style.get("float") in ("left", "right")


def _place(box: Box, parent: Box, style: dict[str, str]) -> None:
    """A box that floats right, such as a price after its caption, shares a row with what stands before it."""
    if style.get("float") != "right" or parent.display != "block":
        parent.children.append(box)
        return
    children, start = parent.children, len(parent.children)
    while start and isinstance(text := children[start - 1], Text) and "\n" not in text.text:
        start -= 1
    has_text = any(isinstance(child, Text) and child.text.strip() for child in children[start:])
    if start and not has_text and isinstance(last := children[start - 1], Box) and last.display == "block":
        start -= 1
    children[start:] = [Box("row", [Box("block", children[start:], parent.alignment), box])]
