"use strict";
// One value: its box in the ledger and its polygons on the page, which light each other.

const LONG = /(name|address|terms|description|passage)$/;

class Cell {
  /** `found` is the extracted value or null. Without a `key`, the cell cannot be corrected. */
  constructor(ledger, { key, name, label, found, required = false }) {
    Object.assign(this, { ledger, key, name, label, found, shapes: [], long: LONG.test(name) });
    this.doubtful = found ? found.value === null || found.confidence < setup.threshold : required;
    this.input = html(this.long ? "textarea" : "input", {
      "aria-label": label,
      "data-key": key,
      rows: this.long && Math.max(1, found?.regions.length ?? 1),
      placeholder: required && !found && "not found",
      readonly: !key,
      spellcheck: "false",
      autocomplete: "off",
      onfocus: () => this.light(true, "page"),
      onblur: () => this.light(false),
      onchange: () => this.typed(),
      onkeydown: (event) => this.onKey(event),
    });
  }

  get correction() {
    return this.ledger.corrections.values[this.key];
  }

  get extracted() {
    return this.found?.value ?? this.found?.text ?? "";
  }

  get state() {
    if (this.correction) return this.correction.confirmed ? "confirmed" : "corrected";
    return this.doubtful && !this.ledger.corrections.approved ? "doubtful" : "plain";
  }

  get text() {
    return this.state === "corrected" ? this.correction.text : this.extracted;
  }

  /** `element` holds the input, and is what lights up. */
  mount(element) {
    this.element = element;
    element.classList.add("cell");
    element.addEventListener("pointerenter", () => this.light(true, "page"));
    element.addEventListener("pointerleave", () => this.light(false));
    this.refresh();
    return element;
  }

  refresh() {
    this.input.value = this.text;
    this.element.dataset.state = this.state;
    for (const shape of this.shapes) shape.remove();
    this.shapes = this.ledger.viewer.draw(this.correction?.regions ?? this.found?.regions ?? [], {
      "data-key": this.key,
      "data-state": this.state,
      onpointerenter: () => this.light(true, "ledger"),
      onpointerleave: () => this.light(false),
      onclick: () => this.input.focus(),
    });
    this.light(false);
  }

  /** `other` is the side to scroll to it. The value being edited stays lit, and is not scrolled from. */
  light(on, other) {
    const active = document.activeElement, editing = active === this.input;
    for (const part of [this.element, ...this.shapes]) part.classList.toggle("lit", on || editing);
    if (!on || this.ledger.picker.cell || (!editing && active.matches(".cell :is(input, textarea)"))) return;
    if (other === "page") this.ledger.viewer.reveal(this.shapes[0]);
    else this.element.scrollIntoView({ block: "nearest" });
  }

  correct(correction) {
    this.ledger.corrections.set(this.key, correction);
    this.refresh();
    this.ledger.refresh();
  }

  typed() {
    const text = this.input.value.replace(/\s+/g, " ").trim();
    if (text !== this.text) this.correct(text === this.extracted ? null : { text, regions: text ? undefined : [] });
  }

  confirm() {
    if (this.key && this.state === "doubtful") this.correct({ text: this.found?.text ?? "", confirmed: true });
  }

  onKey(event) {
    if (event.isComposing || !this.key) return;
    if (event.key === "Enter") {
      this.typed();
      if (event.ctrlKey || event.metaKey) return; // the page's own shortcut
      this.confirm();
      this.ledger.focusAfter(this);
    } else if (event.key === "Escape") {
      if (this.input.value === this.text) this.correct(null);
      this.input.value = this.text;
    } else if (event.key === "F2") this.ledger.picker.begin(this);
    else return;
    event.preventDefault();
  }

  /** Each has a key in the input, so none is a further stop for Tab. */
  buttons() {
    const button = (icon, label, action) => iconButton(icon, label, action, { tabindex: -1 });
    const pick = button("pick", `Pick ${this.label} on the page (F2)`, () => this.ledger.picker.begin(this));
    const undo = button("undo", "Back to the extracted value (Esc)", () => this.correct(null));
    const confirm = button("confirm", "This is right (Enter)", () => this.confirm());
    const keepFocus = (event) => event.preventDefault(); // Safari would hide a table's buttons before the click
    return html("span.actions", { onmousedown: keepFocus }, this.key && [pick, confirm, undo]);
  }
}
