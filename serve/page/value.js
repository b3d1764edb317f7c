"use strict";
// One value that can be corrected: its box in the form, and its polygons on the pages.

const LONG_KINDS = ["name", "address", "text"];
const shownText = (value) => value?.value ?? value?.text ?? "";

/** A key's entry in core/schema.py. */
function schemaOf(key) {
  const { group, table, name } = parseKey(key);
  if (group === "custom") return { kind: "text", group, caption: caption(name) };
  return setup.schema[table ? `${table === "items" ? "item" : "tax"}.${name}` : name];
}

class ValueBox {
  /** `element` is a row of the form or a cell of a table, which this fills. */
  constructor(form, key, element, label = schemaOf(key).caption) {
    Object.assign(this, { form, key, element, label, draft: form.draft });
    this.isLong = LONG_KINDS.includes(schemaOf(key).kind);
    this.input = html(this.isLong ? "textarea" : "input", {
      "aria-label": label,
      "data-key": key,
      rows: this.isLong && 1,
      maxlength: 1000,
      spellcheck: "false",
      autocomplete: "off",
      onfocus: () => form.picker.target && (form.picker.finish(), this.input.focus()),
      oninput: () => this.draft.setTyping({ key, text: this.input.value }),
      // Leaving the window, as to look something up, does not enter half a value.
      onblur: () => document.activeElement === this.input || this.enterTyping(),
      onkeydown: (event) => this.onKey(event),
    });
    this.notes = html("div.notes");
    element.classList.add("value");
    element.dataset.name = parseKey(key).name;
    element.append(this.input, this.buttons(), this.notes);
    this.highlight = new Highlight(form.viewer, element);
  }

  get isTyping() {
    return this.draft.typing?.key === this.key;
  }

  get state() {
    const [entry, original] = [this.draft.entry(this.key), this.draft.original(this.key)];
    if (this.form.refused(this.key)) return "invalid";
    if (entry === undefined) return this.form.reasons(this.key).length ? "doubtful" : "plain";
    return shownText(this.draft.value(this.key)) === shownText(original) ? "confirmed" : "corrected";
  }

  refresh() {
    const { state, key, input } = this;
    const value = this.draft.value(key);
    const text = this.isTyping ? this.draft.typing.text : shownText(value);
    if (input.value !== text) {
      input.value = text;
      if (document.activeElement === input && !this.isTyping) input.select();
    }
    input.placeholder = this.draft.entry(key) === null ? "not printed" : state === "doubtful" ? "not found" : "–";
    input.title = value?.regions.length ? `Printed as ${value.text}` : "";
    input.setAttribute("aria-invalid", state === "invalid");
    this.element.dataset.state = state;
    this.element.classList.toggle("blank", !value);
    this.element.classList.toggle("unsure", state === "plain" && value?.confidence < setup.threshold);
    this.highlight.draw(value?.regions ?? [], { "data-key": key, "data-state": state });
    refill(this.notes, this.notesFor(state));
  }

  notesFor(state) {
    const refused = this.form.refused(this.key);
    const original = this.draft.original(this.key);
    const { choices = [] } = refused ?? this.draft.record.problems.find(({ field }) => field === this.key) ?? {};
    const choice = (value) => {
      const day = new Date(value).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
      const onclick = () => this.enter(newEntry({ ...this.draft.value(this.key), value }));
      return html("button.choice", { onclick }, schemaOf(this.key).kind === "date" ? day : value);
    };
    return [
      state === "corrected" && original && html("small.was", {}, "was ", html("s", {}, shownText(original))),
      refused && html("small.problem", { role: "alert" }, refused.message),
      !refused && this.form.reasons(this.key).map(({ message }) => html("small.reason", {}, message)),
      choices.length > 0 && html("span.choices", {}, choices.map(choice)),
    ];
  }

  enter(entry) {
    if (this.isTyping) this.draft.setTyping(null);
    this.draft.setEntry(this.key, entry);
  }

  enterTyping() {
    if (!this.isTyping) return;
    const text = this.draft.typing.text.replace(/\s+/g, " ").trim();
    if (text === shownText(this.draft.value(this.key))) return this.dropTyping();
    this.enter(text ? newEntry({ text }) : null);
  }

  dropTyping() {
    this.draft.setTyping(null);
    this.draft.onchange();
  }

  /** Says that what was extracted is right, or for an empty box that nothing is printed. */
  confirm() {
    const original = this.draft.original(this.key);
    if (this.state === "doubtful" && original?.value !== null) this.enter(original && newEntry(original));
  }

  onKey(event) {
    if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") this.onEnter();
    else if (event.key === "Escape") this.dropTyping();
    else if (event.key === "F2") this.pick();
    else return;
    event.preventDefault();
  }

  onEnter() {
    if (!this.form.isSeen) return; // it was meant for the last document
    if (this.isTyping) this.enterTyping();
    this.confirm();
    this.form.focusAfter(this);
  }

  pick() {
    if (this.form.viewer.pages.length) this.form.picker.begin(this);
  }

  /** The keyboard reaches all this from the box itself, so the buttons are no further stops for Tab. */
  buttons() {
    const button = (icon, label, action) => iconButton(icon, label, action, { tabindex: -1 });
    const buttons = [
      this.form.viewer.pages.length > 0 && button("pick", "Pick it on the page (F2)", () => this.pick()),
      button("absent", "It is not printed", () => this.enter(null)),
      button("confirm", "This is right (Enter)", () => this.confirm()),
      button("restore", "Back to the extracted value", () => this.enter(undefined)),
    ];
    // A table's buttons show only while their cell has the focus, which Safari would take away before the click.
    return html("span.actions", { onmousedown: (event) => event.preventDefault() }, buttons);
  }
}

/** A value with its caption and confidence, as a row of the form. */
class FieldRow extends ValueBox {
  constructor(form, key, withCrop) {
    super(form, key, html("div.row"));
    const region = this.draft.original(key)?.regions[0];
    this.confidence = html("small.confidence", { title: "Confidence" });
    this.element.prepend(html("span.label", { onclick: () => focusValue(this.input) }, this.label));
    this.input.after(this.confidence);
    if (withCrop && form.viewer.pages[region?.page - 1]) this.notes.before(form.viewer.crop(region));
  }

  refresh() {
    super.refresh();
    const value = this.draft.value(this.key);
    const isExtracted = value?.value && this.draft.entry(this.key) === undefined;
    this.confidence.textContent = isExtracted ? `${Math.floor(100 * value.confidence)}%` : "";
  }
}
