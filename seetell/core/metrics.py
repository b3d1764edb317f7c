"""Donut's field F1 and tree-edit-distance accuracy (Kim et al., 2022), and ANLS (Biten et al., 2019).

A document is a nest of dictionaries and lists with strings or numbers for leaves.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein


class _Node(NamedTuple):
    label: str
    children: tuple["_Node", ...] = ()
    is_leaf: bool = False


def field_f1(predictions: Iterable[Any], answers: Iterable[Any]) -> float:
    """TP / (TP + (FP + FN) / 2) over the (dotted key, value) pairs of all documents. 1 if neither side has any."""
    shared = total = 0
    for prediction, answer in zip(predictions, answers, strict=True):
        got, wanted = Counter(_pairs(_tree(prediction))), Counter(_pairs(_tree(answer)))
        shared += (got & wanted).total()
        total += got.total() + wanted.total()
    return 2 * shared / total if total else 1.0


def ted_accuracy(prediction: Any, answer: Any) -> float:
    """max(0, 1 - d(prediction, answer) / d(empty, answer)) for one document."""
    wanted = _tree(answer)
    distance, scale = _distance(_tree(prediction), wanted), _distance(_tree({}), wanted)
    return max(0.0, 1 - distance / scale) if scale else float(distance == 0)


def anls(prediction: str | None, answers: Sequence[str], threshold: float = 0.5) -> float:
    """One question's best Levenshtein similarity to an answer, case aside; 0 unless it is above the threshold."""
    got, *wanted = (" ".join(text.lower().split()) for text in (prediction or "", *(answers or [""])))
    best = max(Levenshtein.normalized_similarity(got, text) for text in wanted)
    return best if best > threshold else 0.0


def _tree(document: Any) -> _Node:
    return _Node("<root>", _keys(document) if isinstance(document, dict) else _values(document))


def _keys(record: dict[str, Any]) -> tuple[_Node, ...]:
    """Keys in Donut's order, shortest first, without the empty ones."""
    nodes = (_Node(key, _values(record[key])) for key in sorted(record, key=lambda key: (len(key), key)))
    return tuple(node for node in nodes if node.children)


def _values(value: Any) -> tuple[_Node, ...]:
    if isinstance(value, list | tuple):
        return tuple(node for each in value for node in _values(each))
    if isinstance(value, dict):
        return (_Node("<subtree>", keys),) if (keys := _keys(value)) else ()
    text = "" if value is None else str(value).strip()
    return (_Node(text, is_leaf=True),) if text else ()


def _pairs(node: _Node, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    for child in node.children:
        if child.is_leaf:
            yield ".".join(path), child.label
        else:
            yield from _pairs(child, path if child.label == "<subtree>" else (*path, child.label))


def _size(node: _Node) -> int:
    """The cost of adding or dropping it."""
    return len(node.label) if node.is_leaf else 1


def _change(a: _Node, b: _Node) -> int:
    if a.is_leaf and b.is_leaf:
        return Levenshtein.distance(a.label, b.label)
    return _size(a) + _size(b) if a.is_leaf or b.is_leaf else int(a.label != b.label)


def _postorder(root: _Node) -> tuple[list[_Node], list[int], list[int]]:
    """The nodes, the index of each one's leftmost descendant, and the key roots: the last node above each of those."""
    nodes: list[_Node] = []
    leftmost: list[int] = []

    def visit(node: _Node) -> None:
        first = len(nodes)
        for child in node.children:
            visit(child)
        nodes.append(node)
        leftmost.append(first)

    visit(root)
    return nodes, leftmost, sorted({first: index for index, first in enumerate(leftmost)}.values())


def _distance(source: _Node, target: _Node) -> int:
    """Zhang and Shasha's (1989) edit distance between ordered trees."""
    (a, a_first, a_roots), (b, b_first, b_roots) = _postorder(source), _postorder(target)
    adding = [_size(node) for node in b]
    trees = [[0] * len(b) for _ in a]
    for a_root in a_roots:
        for b_root in b_roots:
            a_start, b_start = a_first[a_root], b_first[b_root]
            # forests[x][y]: from the first x nodes of one subtree to the first y of the other
            forests = [[0]]
            for j in range(b_start, b_root + 1):
                forests[0].append(forests[0][-1] + adding[j])
            for i in range(a_start, a_root + 1):
                above, dropping = forests[-1], _size(a[i])
                row = [above[0] + dropping]
                for y, j in enumerate(range(b_start, b_root + 1)):
                    best = min(above[y + 1] + dropping, row[y] + adding[j])
                    if a_first[i] == a_start and b_first[j] == b_start:
                        best = trees[i][j] = min(best, above[y] + _change(a[i], b[j]))
                    else:
                        best = min(best, forests[a_first[i] - a_start][b_first[j] - b_start] + trees[i][j])
                    row.append(best)
                forests.append(row)
    return trees[-1][-1]
