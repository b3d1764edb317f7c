"use strict";
// Taking a value from the page's own words, by pointer or by keyboard.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

class Picker {
  constructor(viewer) {
    this.viewer = viewer;
    this.target = null; // the ValueBox that is being picked for
    this.loadWords = remembered(async () =>
      (await viewer.store.lines(viewer.record)).flatMap((line) => this.draw(line)),
    );
    viewer.box.onkeydown = (event) => this.target && this.onKey(event);
    byId("pick-done").onclick = () => this.finish();
    byId("pick-cancel").onclick = () => this.cancel();
  }

  draw({ page, words }) {
    return words.map(({ text, polygon }) => {
      const word = { text, polygon, page };
      const onclick = (event) => {
        if (event.detail > 1) return this.finish();
        this.choose(word, event.shiftKey || event.ctrlKey || event.metaKey || this.target.isLong);
      };
      word.shape = this.viewer.pages[page - 1].words.appendChild(outline(polygon, { "data-word": text, onclick }));
      return word;
    });
  }

  async begin(target) {
    this.finish();
    Object.assign(this, { target, chosen: new Set(), words: [], cursor: null });
    this.tell("finding the words…");
    this.show(true);
    this.viewer.box.focus({ preventScroll: true });
    try {
      const words = await this.loadWords();
      if (this.target !== target) return;
      this.words = words;
      const start = (target.highlight.shapes[0] ?? this.viewer.box).getBoundingClientRect();
      this.moveCursor(this.nearest(start, Math.hypot));
      this.tell();
    } catch (error) {
      if (this.target === target) this.tell(error.message);
    }
  }

  show(isPicking) {
    byId("picking").hidden = !isPicking;
    document.body.classList.toggle("picking", isPicking);
  }

  get chosenWords() {
    return this.words.filter((word) => this.chosen.has(word));
  }

  tell(message) {
    const text = message ?? (this.chosenWords.map((word) => word.text).join(" ") || "click it on the page");
    const adding = this.target.isLong ? "Each click" : "Shift+click";
    byId("picked").textContent = `${this.target.label}: ${text}`;
    byId("picking-help").textContent = `${adding} adds a word. Or use the arrows, Space and Enter.`;
  }

  /** The word with the least `cost` of its offset on the screen from a rectangle. */
  nearest(from, cost) {
    let [best, least] = [null, Infinity];
    for (const word of this.words) {
      const to = word.shape.getBoundingClientRect();
      const price = cost(
        (to.left + to.right - from.left - from.right) / 2,
        (to.top + to.bottom - from.top - from.bottom) / 2,
      );
      if (price < least) [best, least] = [word, price];
    }
    return best;
  }

  moveCursor(word) {
    if (!word) return;
    this.cursor?.shape.classList.remove("cursor");
    this.cursor = word;
    word.shape.classList.add("cursor");
    this.viewer.reveal(word.shape);
  }

  choose(word, isAdding) {
    const before = [...this.chosen];
    if (!isAdding) this.chosen.clear();
    if (!this.chosen.delete(word)) this.chosen.add(word);
    for (const each of [...before, word]) each.shape.classList.toggle("chosen", this.chosen.has(each));
    this.moveCursor(word);
    this.tell();
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return; // the page's own shortcuts
    if (event.key === "Escape") this.cancel();
    else if (!this.cursor) return;
    else if (event.key in ARROWS) this.step(...ARROWS[event.key]);
    else if (event.key === " ") this.choose(this.cursor, true);
    else if (event.key === "Enter") {
      if (!this.chosen.size) this.choose(this.cursor, true);
      this.finish();
    } else return;
    event.preventDefault();
  }

  /** Sideways in reading order, so that every word can be reached; up and down by what is on the screen. */
  step(across, down) {
    if (across) return this.moveCursor(this.words[this.words.indexOf(this.cursor) + across]);
    const from = this.cursor.shape.getBoundingClientRect();
    const cost = (x, y) => (y * down > from.height / 2 ? y * down + Math.abs(x) / 8 : Infinity);
    this.moveCursor(this.nearest(from, cost));
  }

  /** Ends the pick, and enters the words that were chosen, if there are any. */
  finish() {
    if (!this.target) return;
    const [target, words] = [this.target, this.chosenWords];
    this.cancel();
    const regions = words.map(({ page, polygon }) => ({ page, polygon }));
    if (words.length) target.enter(newEntry({ text: words.map((word) => word.text).join(" "), regions }));
  }

  cancel() {
    const { target } = this;
    this.target = null;
    for (const word of [...this.chosen, this.cursor]) word?.shape.classList.remove("chosen", "cursor");
    this.show(false);
    focusValue(target.input);
  }
}
