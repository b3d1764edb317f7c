"use strict";
// The pages, each an SVG in the result's own frame, so that a polygon is drawn exactly as it is given.

const outline = (polygon, attributes) => svg("polygon", { points: polygon.join(" "), ...attributes });

class Viewer {
  constructor(source, sizes) {
    this.source = source;
    this.box = byId("pages");
    this.turns = 0;
    this.zoom = 1;
    this.sheets = sizes.map((size, index) => this.sheet(size, index + 1, sizes.length));
    this.box.replaceChildren(...this.sheets.map((sheet) => sheet.figure));
    this.box.scrollTo(0, 0);
    this.arrange();
    // A long PDF's pictures are fetched as they come near.
    const near = (seen) => seen.forEach((entry) => entry.isIntersecting && this.load(entry.target.dataset.page));
    this.watcher = new IntersectionObserver(near, { root: this.box, rootMargin: "600px" });
    for (const sheet of this.sheets) this.watcher.observe(sheet.figure);
  }

  sheet({ width, height }, page, count) {
    const image = svg("image", { width, height, preserveAspectRatio: "none" });
    const values = svg("g", { class: "values" }), words = svg("g", { class: "words" });
    const frame = svg("g", {}, image, values, words), canvas = svg("svg", { role: "img", "aria-label": `Page ${page}` }, frame);
    const note = html("figcaption", {}, count > 1 && `Page ${page} of ${count}`);
    const figure = html("figure", { "data-page": page }, canvas, note);
    return { width, height, image, values, words, frame, canvas, note, figure };
  }

  async load(page) {
    const { image, note } = this.sheets[page - 1];
    try {
      const address = await this.source.image(Number(page));
      if (!image.hasAttribute("href")) image.setAttribute("href", address);
      return address;
    } catch (error) {
      note.textContent = `Page ${page} cannot be shown. ${error.message}`;
      note.parentNode.prepend(note);
    }
  }

  arrange({ turns = this.turns, zoom = this.zoom } = {}) {
    [this.turns, this.zoom] = [turns % 4, Math.min(5, Math.max(0.4, zoom))];
    for (const { width, height, frame, canvas, figure } of this.sheets) {
      const [across, down] = this.turns % 2 ? [height, width] : [width, height];
      canvas.setAttribute("viewBox", `${-across / 2} ${-down / 2} ${across} ${down}`);
      frame.setAttribute("transform", `rotate(${90 * this.turns}) translate(${-width / 2} ${-height / 2})`);
      // A till roll at a sheet's width would be all scrolling.
      figure.style.width = `calc(${this.zoom} * min(100%, ${down > 1.7 * across ? 420 : 920}px))`;
    }
  }

  /** Draws a value's regions, and returns their elements. */
  draw(regions, attributes) {
    return regions.map(({ page, polygon }) => this.sheets[page - 1].values.appendChild(outline(polygon, attributes)));
  }

  /** Scrolls the pages alone, and only if the shape is out of sight or behind the picking bar. */
  reveal(shape) {
    if (!shape) return;
    const at = shape.getBoundingClientRect(), view = this.box.getBoundingClientRect();
    const top = at.top < view.top + 8 || at.bottom > view.bottom - 76 ? at.top - view.top - view.height * 0.35 : 0;
    const left = at.left < view.left || at.right > view.right ? at.left - view.left - (view.width - at.width) / 2 : 0;
    this.box.scrollBy({ top, left });
  }

  /** A cutting of the page around a region, turned upright. */
  cutting({ page, polygon }) {
    const [[x, y], [rightX, rightY], , [belowX, belowY]] = polygon, { width, height } = this.sheets[page - 1];
    const length = Math.hypot(rightX - x, rightY - y), size = Math.hypot(belowX - x, belowY - y);
    const degrees = (Math.atan2(rightY - y, rightX - x) * 180) / Math.PI;
    const image = svg("image", { width, height, preserveAspectRatio: "none" });
    this.load(page).then((address) => address && image.setAttribute("href", address));
    const viewBox = [-size / 2, -size / 4, length + size, 1.5 * size].join(" ");
    const turned = svg("g", { transform: `rotate(${-degrees}) translate(${-x} ${-y})` }, image);
    const cutting = svg("svg", { class: "cutting", viewBox, "aria-hidden": true }, turned);
    cutting.style.width = `${(30 * (length + size)) / (1.5 * size)}px`;
    return cutting;
  }

  close() {
    this.watcher.disconnect();
    this.box.replaceChildren();
  }
}
