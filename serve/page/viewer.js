"use strict";
// The pages, each an SVG in the result's own frame, so that a polygon is drawn exactly as it is given.

const outline = (polygon, attributes) => svg("polygon", { points: polygon.join(" "), ...attributes });

class Viewer {
  constructor(store, record) {
    Object.assign(this, { store, record, box: byId("pages"), turns: 0, zoom: 1 });
    this.images = remembered((first) => store.images(record, first));
    this.pages = record.extracted.pages.map((size, index) => this.page(size, index + 1));
    refill(
      this.box,
      this.pages.map(({ figure }) => figure),
    );
    this.layOut();
    this.box.scrollTo(0, 0);
    // A long PDF's pictures are fetched as they come near.
    const onNear = (seen) => seen.forEach((entry) => entry.isIntersecting && this.load(+entry.target.dataset.page));
    this.observer = new IntersectionObserver(onNear, { root: this.box, rootMargin: "600px" });
    for (const { figure } of this.pages) this.observer.observe(figure);
  }

  page({ width, height, number }, place) {
    const image = svg("image", { width, height, preserveAspectRatio: "none" });
    const [values, words] = ["values", "words"].map((name) => svg("g", { class: name }));
    const frame = svg("g", {}, image, values, words);
    const canvas = svg("svg", { role: "img", "aria-label": `Page ${number}` }, frame);
    const note = html("figcaption", {}, (this.record.extracted.pages.length > 1 || number > 1) && `Page ${number}`);
    const figure = html("figure", { "data-page": place }, canvas, note);
    return { width, height, number, image, values, words, frame, canvas, note, figure };
  }

  /** Resolves to the address of a page's picture, or to nothing if there is none. */
  async load(place) {
    if (!this.pages[place - 1]) return;
    const { image, note, figure, number } = this.pages[place - 1];
    const offset = (place - 1) % this.store.pagesAtOnce;
    try {
      const address = (await this.images(place - offset))[offset];
      if (!image.hasAttribute("href")) image.setAttribute("href", address);
      return address;
    } catch (error) {
      note.textContent = `Page ${number} cannot be shown. ${error.message}`;
      figure.prepend(note);
    }
  }

  /** Zooms or turns, and keeps the same spot of the same page in the middle of the view. */
  arrange({ turns = this.turns, zoom = this.zoom }) {
    const view = this.box.getBoundingClientRect();
    const [x, y] = [view.left + view.width / 2, view.top + view.height / 2];
    const { figure } = this.pages.find((page) => page.figure.getBoundingClientRect().bottom > y) ?? this.pages.at(-1);
    const before = figure.getBoundingClientRect();
    [this.turns, this.zoom] = [turns % 4, Math.min(5, Math.max(0.4, zoom))];
    this.layOut();
    const after = figure.getBoundingClientRect();
    this.box.scrollBy(
      after.left + ((x - before.left) * after.width) / before.width - x,
      after.top + ((y - before.top) * after.height) / before.height - y,
    );
  }

  layOut() {
    for (const { width, height, frame, canvas, figure } of this.pages) {
      const [across, down] = this.turns % 2 ? [height, width] : [width, height];
      canvas.setAttribute("viewBox", `${-across / 2} ${-down / 2} ${across} ${down}`);
      frame.setAttribute("transform", `rotate(${90 * this.turns}) translate(${-width / 2} ${-height / 2})`);
      // A long, narrow receipt at the width of a letter would need a lot of scrolling.
      figure.style.width = `calc(${this.zoom} * min(100%, ${down > 1.7 * across ? 420 : 920}px))`;
    }
  }

  /** Draws a value's regions, and returns their elements. */
  draw(regions, attributes) {
    const shown = regions.filter(({ page }) => this.pages[page - 1]);
    return shown.map(({ page, polygon }) => this.pages[page - 1].values.appendChild(outline(polygon, attributes)));
  }

  /** Scrolls the pages alone, and only if the shape is out of sight or behind the picking bar. */
  reveal(shape) {
    if (!shape) return;
    const [at, view] = [shape, this.box].map((element) => element.getBoundingClientRect());
    const top = at.top < view.top + 8 || at.bottom > view.bottom - 76 ? at.top - view.top - view.height * 0.35 : 0;
    const left = at.left < view.left || at.right > view.right ? at.left - view.left - (view.width - at.width) / 2 : 0;
    this.box.scrollBy({ top, left });
  }

  /** A crop of the page around a region, turned upright. */
  crop({ page, polygon }) {
    const [[x, y], [rightX, rightY], , [belowX, belowY]] = polygon;
    const { width, height } = this.pages[page - 1];
    const [length, size] = [Math.hypot(rightX - x, rightY - y), Math.hypot(belowX - x, belowY - y)];
    const degrees = (Math.atan2(rightY - y, rightX - x) * 180) / Math.PI;
    const image = svg("image", { width, height, preserveAspectRatio: "none" });
    this.load(page).then((address) => address && image.setAttribute("href", address));
    const viewBox = [-size / 2, -size / 4, length + size, 1.5 * size].join(" ");
    const turned = svg("g", { transform: `rotate(${-degrees}) translate(${-x} ${-y})` }, image);
    const crop = svg("svg", { class: "crop", viewBox, "aria-hidden": true }, turned);
    crop.style.width = `${(30 * (length + size)) / (1.5 * size)}px`;
    return crop;
  }

  close() {
    this.observer.disconnect();
    refill(this.box);
  }
}

/** An element of the form and its polygons on the pages. Pointing at either lights both, and scrolls to the other. */
class Highlight {
  constructor(viewer, element) {
    Object.assign(this, { viewer, element, shapes: [], isPointed: false });
    // Not pointerenter, which also fires when a row scrolls under a pointer that is at rest.
    element.addEventListener("pointermove", () => this.point(() => this.reveal()));
    element.addEventListener("pointerleave", () => this.leave());
    element.addEventListener("focusin", () => (this.light(), this.reveal()));
    element.addEventListener("focusout", () => queueMicrotask(() => this.light()));
  }

  draw(regions, attributes = {}) {
    if (same([regions, attributes], this.drawn)) return;
    this.drawn = [regions, attributes];
    for (const shape of this.shapes) shape.remove();
    this.shapes = this.viewer.draw(regions, {
      ...attributes,
      onpointermove: () => this.point(() => this.element.scrollIntoView({ block: "nearest" })),
      onpointerleave: () => this.leave(),
      onclick: () => focusValue(this.element.querySelector("input, textarea")),
    });
    this.light();
  }

  reveal() {
    if (!document.body.classList.contains("picking")) this.viewer.reveal(this.shapes[0]);
  }

  point(scroll) {
    if (this.isPointed) return;
    this.isPointed = true;
    this.light();
    scroll();
  }

  leave() {
    this.isPointed = false;
    this.light();
  }

  light() {
    const isLit = this.isPointed || this.element.contains(document.activeElement);
    for (const part of [this.element, ...this.shapes]) part.classList.toggle("lit", isLit);
  }
}

/** With its text selected, so that typing replaces it. */
function focusValue(input) {
  input?.focus();
  input?.select?.();
}
