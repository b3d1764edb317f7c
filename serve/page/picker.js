"use strict";
// Taking a value from the page's own words, by pointer or by keyboard.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Picker {
  constructor(viewer) {
    this.viewer = viewer;
    this.words = remembered(async () => (await viewer.source.lines()).flatMap((line) => this.drawn(line)));
    viewer.box.onkeydown = (event) => this.cell && this.onKey(event);
    byId("pick-done").onclick = () => this.finish(true);
    byId("pick-cancel").onclick = () => this.finish(false);
  }

  drawn(line) {
    return line.words.map(({ text, polygon }) => {
      const word = { text, polygon, line };
      const onclick = (event) => this.choose(word, event.shiftKey || event.ctrlKey || event.metaKey || this.cell.long);
      word.shape = this.viewer.sheets[line.page - 1].words.appendChild(outline(polygon, { "data-word": text, onclick }));
      return word;
    });
  }

  async begin(cell) {
    this.finish(false);
    Object.assign(this, { cell, chosen: new Set(), all: [], cursor: null });
    this.tell("Finding the words…");
    this.show(true);
    this.viewer.box.focus({ preventScroll: true });
    try {
      const all = await this.words();
      if (this.cell !== cell) return;
      this.all = all;
      const start = cell.shapes[0]?.getBoundingClientRect() ?? this.viewer.box.getBoundingClientRect();
      this.point(this.nearest(start, (across, down) => Math.hypot(across, down)));
      this.tell();
    } catch (error) {
      this.tell(error.message);
    }
  }

  show(on) {
    byId("picking").hidden = !on;
    document.body.classList.toggle("picking", on);
  }

  tell(message) {
    const words = this.all.filter((word) => this.chosen.has(word)), more = this.cell.long ? "Each click" : "Shift+click";
    byId("picked").textContent = `${this.cell.label}: ${message ?? (words.map((w) => w.text).join(" ") || "click it on the page")}`;
    byId("picking-help").textContent = `${more} adds a word. Or arrows, Space and Enter.`;
  }

  /** The word of least `cost`, by its offset on the screen from a rectangle. */
  nearest(from, cost) {
    let [best, least] = [null, Infinity];
    for (const word of this.all) {
      const to = word.shape.getBoundingClientRect();
      const price = cost((to.left + to.right - from.left - from.right) / 2, (to.top + to.bottom - from.top - from.bottom) / 2);
      if (price < least) [best, least] = [word, price];
    }
    return best;
  }

  point(word) {
    if (!word) return;
    this.cursor?.shape.classList.remove("cursor");
    (this.cursor = word).shape.classList.add("cursor");
    this.viewer.reveal(word.shape);
  }

  choose(word, adding) {
    const before = [...this.chosen];
    if (!adding) this.chosen.clear();
    if (!this.chosen.delete(word)) this.chosen.add(word);
    for (const each of [...before, word]) each.shape.classList.toggle("chosen", this.chosen.has(each));
    this.point(word);
    this.tell();
  }

  onKey(event) {
    if (event.key === "Escape") this.finish(false);
    else if (!this.cursor) return;
    else if (event.key in ARROWS) this.step(...ARROWS[event.key]);
    else if (event.key === " ") this.choose(this.cursor, true);
    else if (event.key === "Enter") {
      if (!this.chosen.size) this.choose(this.cursor, true);
      this.finish(true);
    } else return;
    event.preventDefault();
  }

  /** Sideways in reading order, so that every word can be reached; up and down by what is on the screen. */
  step(across, down) {
    if (across) return this.point(this.all[this.all.indexOf(this.cursor) + across]);
    const from = this.cursor.shape.getBoundingClientRect();
    this.point(this.nearest(from, (x, y) => (y * down > from.height / 2 ? y * down + Math.abs(x) / 8 : Infinity)));
  }

  finish(keep) {
    const cell = this.cell;
    if (!cell) return;
    const words = this.all.filter((word) => this.chosen.has(word));
    for (const word of [...words, this.cursor]) word?.shape.classList.remove("chosen", "cursor");
    this.cell = null;
    this.show(false);
    if (keep && words.length) {
      const regions = words.map(({ line, polygon }) => ({ page: line.page, polygon }));
      cell.correct({ text: words.map((word) => word.text).join(" "), regions });
    }
    cell.input.focus();
  }
}
