import http.server
import random
import threading

import numpy as np
import pytest

from seetell.core.documents import load_pages
from seetell.core.errors import DocumentError
from seetell.core.geometry import bounds, box_iou
from seetell.core.order import in_rows


def table_of(html):
    (page,) = load_pages(html.encode() if isinstance(html, str) else html)
    return [[line.text for line in row] for row in in_rows(page.lines)]


@pytest.mark.parametrize(
    "html",
    [
        "<table><tr><td>Fare<td align=right>$<b>9</b>.50<tr><td>Total<td align=right>$12.00</table>",
        "<table><tr><td><table><tr><td>Fare<td>$9.50</table><tr><td><table><tr><td>Total<td>$12.00</table></table>",
        "<style>.row{display:flex}</style><div class=row><b>Fare</b><b>$9.50</b></div><p class=row>Total<i>$12.00",
        "<p>Fare<span style='float:right'>$9.50</span><p>Total <span style='float:right'>$12.00</span>",
        "<style>i{display:inline-block}</style><p><i>Fare</i><i>$9.50</i><p><i>Total</i><i>$12.00</i>",
        "<pre>Fare      $9.50\nTotal    $12.00</pre>",
    ],
    ids=["table", "nested tables", "flex", "float", "inline blocks", "fixed pitch"],
)
def test_a_caption_and_its_amount_share_a_row(html):
    assert table_of(html) == [["Fare", "$9.50"], ["Total", "$12.00"]]


def test_what_a_browser_hides_is_left_out():
    html = """<html><title>1.00</title><style>.preview {display: none} @media (max-width: 9px) {p {display: none}}
    </style><script>2.00</script><div class=preview>3.00</div><div style="font-size:1px">4.00</div><b hidden>5.00</b>
    <input type=hidden value=6.00><!-- 7.00 --><img alt="Alder Cabs"><p>Total 8.00"""
    assert table_of(html) == [["Alder Cabs"], ["Total 8.00"]]


@pytest.mark.parametrize(
    ("encoding", "head"), [("utf-8", ""), ("utf-8-sig", ""), ("utf-16", ""), ("cp1252", "<meta charset=windows-1252>")]
)
def test_each_encoding_gives_the_same_text(encoding, head):
    assert table_of(f"<html>{head}<p>Café&nbsp;3,50 €".encode(encoding)) == [["Café 3,50 €"]]


def test_nothing_is_fetched():
    asked = []

    class Recorder(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{server.server_port}/"
        html = f"<link rel=stylesheet href={url}><img src={url}><iframe src={url}></iframe><p>Total 8.00"
        next(load_pages(html.encode())).image()
        server.shutdown()
    assert asked == []


@pytest.mark.parametrize(
    ("html", "code"),
    [
        ("<html><p>Plans from $9.99</p><input type='password'>", "web_page"),
        ("<html><p>Session expired on 19.03.2024", "web_page"),
        ("<p>1.00" + "<i>" * 50_001, "too_many_objects"),
    ],
    ids=["login", "no amount", "too many tags"],
)
def test_a_page_that_is_no_receipt_is_refused(html, code):
    with pytest.raises(DocumentError) as caught:
        load_pages(html.encode())
    assert caught.value.code == code


def test_the_picture_has_ink_in_each_polygon_and_nowhere_else():
    (page,) = load_pages(b"<h1>ALDER CABS</h1><table><tr><td>Total<td align=right>$12.00</table>")
    ink = np.array(page.image()) < 128
    for line in page.lines:
        left, top, right, bottom = (round(side * ink.shape[1] / page.width) for side in bounds(line.polygon))
        assert ink[top:bottom, left:right].mean() > 0.05
        ink[top - 3 : bottom + 3, left - 3 : right + 3] = False
    assert not ink.any()


@pytest.mark.parametrize("seed", range(30))
def test_any_soup_of_tags_keeps_every_word_on_a_page_and_apart(seed):
    rng = random.Random(seed)
    tags = ["table", "tr", "td", "td colspan=3", "div", "p", "h1", "pre", "br", "center", "b", "/table", "/div", "/td"]
    tags += ["div style=display:flex", "span style=float:right"]
    words = [f"{number}.00" for number in range(rng.choice([5, 40, 300]))]
    pages = list(load_pages(("<html>" + "".join(f"<{rng.choice(tags)}> {word} " for word in words)).encode()))
    assert sorted(word.text for page in pages for line in page.lines for word in line.words) == sorted(words)
    for page in pages:
        boxes = [bounds(line.polygon) for line in page.lines]
        assert all(0 <= a < c <= page.width and 0 <= b < d <= page.height for a, b, c, d in boxes)
        assert not any(box_iou(box, other) > 0 for n, box in enumerate(boxes) for other in boxes[:n])
