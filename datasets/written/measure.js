// Shows one document and returns the place of every run of characters, in the order of the source.
(html) => {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  document.replaceChild(document.adoptNode(parsed.documentElement), document.documentElement);

  // Rotated blocks are measured upright. A frame is the matrix [a, b, c, d, e, f] that turns one back into place.
  const rotated = [...document.body.querySelectorAll("*")].flatMap((element) => {
    const style = getComputedStyle(element);
    const isVertical = style.writingMode !== getComputedStyle(element.parentElement).writingMode;
    return style.transform !== "none" || isVertical ? [{ element, isVertical, transform: style.transform, origin: style.transformOrigin }] : [];
  });
  for (const { element } of rotated) element.style.transform = "none";
  const frames = rotated.map(({ element, isVertical, transform, origin }) => {
    const box = element.getBoundingClientRect();
    const [x, y] = origin.split(" ").map(parseFloat);
    const matrix = new DOMMatrix().translate(box.left + x, box.top + y).multiply(new DOMMatrix(transform));
    const { a, b, c, d, e, f } = matrix.translate(-box.left - x, -box.top - y).rotate(isVertical ? 90 : 0);
    return [a, b, c, d, e, f];
  });

  const numbered = (selector) => new Map([...document.querySelectorAll(selector)].map((element, i) => [element, i]));
  const [tags, tables] = [numbered("[data-field]"), numbered("table")];
  const cellOf = (element) => {
    const cell = element.closest("td, th, pre");
    if (!cell || cell.tagName === "PRE") return null;
    const column = [...cell.parentElement.cells].slice(0, cell.cellIndex).reduce((sum, c) => sum + c.colSpan, 0);
    return [tables.get(cell.closest("table")), cell.parentElement.rowIndex, column];
  };

  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const range = document.createRange();
  const boxesOf = (node, start, end) => {
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((box) => box.width && box.height);
  };
  const runs = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    const style = getComputedStyle(parent);
    canvas.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    const ascent = canvas.measureText("").fontBoundingBoxAscent;
    const frame = rotated.findLastIndex(({ element }) => element.contains(parent));
    const shared = [parseFloat(style.fontSize), frame, tags.get(parent.closest("[data-field]")) ?? null, cellOf(parent)];
    const add = (text, box) => {
      const place = rotated[frame]?.isVertical ? [box.top, box.bottom, ascent - box.right] : [box.left, box.right, box.top + ascent];
      runs.push([style.textTransform === "uppercase" ? text.toUpperCase() : text, ...place, ...shared]);
    };
    for (const { 0: word, index } of node.data.matchAll(/\S+/g)) {
      const boxes = boxesOf(node, index, index + word.length);
      if (boxes.length === 1) add(word, boxes[0]);
      else  // The word wraps, so each character is placed by itself.
        for (const { 0: character, index: at } of word.matchAll(/./gu))
          for (const box of boxesOf(node, index + at, index + at + character.length).slice(-1)) add(character, box);
    }
  }
  for (const { element, transform } of rotated) element.style.transform = transform;

  const { lang, dataset } = document.documentElement;
  return JSON.stringify({
    language: lang,
    type: dataset.type,
    subtype: dataset.subtype || null,
    kind: dataset.kind,
    tags: [...tags.keys()].map((element) => [element.dataset.field, element.dataset.question ?? null]),
    frames,
    page_breaks: [...document.querySelectorAll(".p")].map((element) => element.getBoundingClientRect().top),
    runs,
  });
}
