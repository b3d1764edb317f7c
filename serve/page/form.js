"use strict";
// The open document: its values beside its pages, with what needs a look first, and the buttons that decide it.

const TIME_TO_SEE = 500; // ms from the first page's picture until the document can be decided
const GROUP_TITLES = {
  books: "For the books",
  custom: "Your own fields",
  vendor: "Vendor",
  customer: "Customer",
  document: "Document",
  amounts: "Other amounts",
  payment: "Payment",
};

/** The values by which money moves stand together at the top, because an approval vouches for them above all. */
const groupOf = (key) => (schemaOf(key).moves_money ? "books" : schemaOf(key).group);

class DocumentForm {
  /** `actions` has onSaved(), onDecided(state), split() and remove(). */
  constructor(store, draft, actions) {
    Object.assign(this, { store, draft, actions, box: byId("form"), isSeen: false, isDeciding: false });
    this.viewer = new Viewer(store, draft.record);
    this.picker = new Picker(this.viewer);
    [this.revision, this.shownConflict] = [draft.record.revision, draft.conflict];
    this.build();
    draft.onchange = () => pointer.whenUp(() => this.refresh());
    this.refresh();
    this.viewer.load(1).then(() => {
      if (!this.isClosed) store.prepare?.(draft.record);
      this.waitToBeSeen();
    });
  }

  waitToBeSeen() {
    this.isSeen = false;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.isSeen = true;
      this.refreshButtons();
    }, TIME_TO_SEE);
  }

  /** Every field gets its row now, and keeps its place while the document is open. Empty ones are hidden. */
  build() {
    const { extracted, correction, record } = this.draft;
    const fields = Object.keys(setup.schema).filter((name) => name in extracted.fields);
    const custom = Object.keys({ ...extracted.custom, ...correction.custom }).map((name) => `custom.${name}`);
    const flagged = new Set(record.result.review_reasons.map(({ field }) => field));
    this.rows = [...fields, ...custom].map((key) => new FieldRow(this, key, flagged.has(key)));
    this.firstRows = [...flagged].flatMap((key) => this.rows.filter((row) => row.key === key));
    this.revealed = new Set([...flagged, ...custom, ...fields.filter((name) => setup.schema[name].moves_money)]);
    this.tables = TABLES.map((table) => new ValueTable(this, table));
    this.parts = Object.fromEntries(
      ["head", "conflict", "notes", "checks", "posting", "status"].map((name) => [name, html(`div.${name}`)]),
    );
    this.typeChoice = html("select", { "aria-label": "Type", "data-key": "type", onchange: () => this.chooseType() });
    this.typeChoice.append(...typeOptions());
    this.adder = html("select", { "aria-label": "Add a field", onchange: () => this.reveal(this.adder.value) });

    const elements = (rows) => rows.map(({ element }) => element);
    const group = (name, first) => {
      const rows = this.rows.filter((row) => groupOf(row.key) === name && !this.firstRows.includes(row));
      return html("section.group", {}, html("h2", {}, GROUP_TITLES[name]), first, elements(rows));
    };
    this.verdict = html("section.verdict", { tabindex: -1 }, this.parts.notes, elements(this.firstRows));
    const [items, taxes] = elements(this.tables);
    const content = [
      [this.parts.head, this.verdict],
      group("books", html("label.row", {}, html("span.label", {}, "Type"), this.typeChoice)),
      [group("custom"), group("amounts"), taxes, items],
      ["document", "vendor", "customer", "payment"].map((name) => group(name)),
      [html("div.bar", {}, this.adder), this.parts.checks],
      [new Lookups(this.store, this.viewer, record).elements, this.fileSection()],
    ];
    refill(this.box, this.parts.conflict, html("div.scroll", {}, content), this.footer());
  }

  fileSection() {
    const { extracted, record } = this.draft;
    const download = async () => saveFile(extracted.file.split("/").at(-1), await this.store.file(record));
    const buttons = present([
      this.splitButton(),
      this.store.file && linkButton("Download the file", download),
      this.store.remove && record.uploaded && linkButton("Remove the file", this.actions.remove),
    ]);
    // Where there are no pages to show, the file itself is all that a person has to go by.
    if (!extracted.pages.length) {
      const button = this.store.file && html("button", { onclick: download }, "Download the file");
      refill(this.viewer.box, html("div.message", {}, html("p", {}, "This document has no pages to show."), button));
    }
    return section("File", html("p.path", {}, extracted.source), buttons);
  }

  splitButton() {
    const hasSeveralPages = this.draft.record.siblings.flatMap(({ pages }) => pages).length > 1;
    return this.store.split && hasSeveralPages && linkButton("Split or join pages", this.actions.split);
  }

  footer() {
    const button = (id, label, onclick, title) => html("button", { id, onclick, title }, label);
    this.buttons = {
      undo: button("undo", "Undo", () => this.undo(), "Undo the last change (Ctrl+Z)"),
      reopen: button("reopen", "Review again", () => this.decide("pending")),
      reject: button("reject", "Reject", () => this.decide("rejected"), "Keep it out of the books"),
      approve: button("approve", "Approve", () => this.decide("approved"), "Ctrl+Enter"),
    };
    this.buttons.approve.classList.add("primary");
    this.parts.posting.title = "What goes into the books";
    const decision = html("div.buttons", {}, this.parts.status, Object.values(this.buttons));
    return html("footer", {}, !this.store.checksLater && this.parts.posting, decision);
  }

  get boxes() {
    return [...this.rows, ...this.tables.flatMap((table) => table.boxes)];
  }

  /** The reasons for review that name a value. */
  reasons(key) {
    const { review, review_reasons } = this.draft.record.result;
    return review ? [] : review_reasons.filter(({ field }) => field === key);
  }

  /** What the store said against a value, when it last refused a change or an approval. */
  refused(key) {
    return this.draft.refusal?.problems?.find(({ field }) => field === key);
  }

  refresh() {
    if (this.isClosed) return;
    const { draft, parts } = this;
    for (const row of this.rows) {
      const isUsed = draft.value(row.key) || draft.entry(row.key) !== undefined || row.isTyping;
      if (isUsed || row.state !== "plain") this.revealed.add(row.key);
      row.element.hidden = !this.revealed.has(row.key);
      row.refresh();
    }
    for (const table of this.tables) table.refresh();
    const { type, subtype } = draft.correction.type ? draft.correction : draft.extracted;
    this.typeChoice.value = subtype ?? type ?? "";
    const hidden = this.rows.filter((row) => row.element.hidden);
    const options = hidden.map((row) => html("option", { value: row.key }, row.label));
    options.unshift(html("option", { value: "" }, "Add a field that was missed…"));
    if (this.adder.length !== options.length) refill(this.adder, options);

    const text = (key) => (this.refused(key) ? "" : shownText(draft.value(key)));
    this.verdict.dataset.state = stateOf(draft.record);
    refill(parts.head, headline(draft, text));
    refill(parts.conflict, conflictNotes(draft));
    refill(parts.notes, verdictNotes(this));
    refill(parts.checks, passedChecks(draft));
    refill(parts.posting, postingLine(draft));
    refill(parts.status, saveStatus(this));
    if (draft.conflict && draft.conflict !== this.shownConflict) this.waitToBeSeen();
    this.shownConflict = draft.conflict;
    this.refreshButtons();
    if (this.revision !== draft.record.revision && !this.isDeciding) this.actions.onSaved();
    this.revision = draft.record.revision;
  }

  refreshButtons() {
    const { undo, reopen, reject, approve } = this.buttons;
    const state = this.draft.record.result.review?.state;
    undo.hidden = !this.draft.history.length;
    reopen.hidden = !state;
    reject.hidden = state === "rejected";
    // Unlike `disabled`, this leaves the focus on the button.
    for (const button of [reopen, reject, approve]) button.setAttribute("aria-disabled", !this.canDecide);
  }

  get canDecide() {
    return this.isSeen && !this.isDeciding && !this.draft.conflict?.isHeld;
  }

  chooseType() {
    const { value } = this.typeChoice;
    const isSubtype = setup.subtypes.includes(value);
    this.draft.setType(isSubtype ? "other" : value, isSubtype ? value : null);
  }

  /** Enters what is half done: the words of a pick, and the text that is being typed. */
  enterAll() {
    this.picker.finish();
    for (const box of this.boxes) box.enterTyping();
  }

  undo() {
    this.enterAll();
    this.draft.undo();
  }

  async decide(state) {
    if (!this.canDecide) return;
    this.enterAll();
    const { draft } = this;
    if (!draft.isUnsaved && draft.record.result.review?.state === state) return this.actions.onDecided(state);
    const [scroll, focused, conflict] = [this.box.querySelector(".scroll"), document.activeElement, this.shownConflict];
    this.isDeciding = scroll.inert = true; // nothing can be typed into a document that is about to close
    this.refreshButtons();
    await draft.save();
    // A change by somebody else that has only now come to light has not been seen, and so is not approved.
    const isSaved = draft.conflict === conflict && (await draft.save(state));
    if (isSaved) draft.conflict = null;
    if (isSaved && state !== "pending") await this.actions.onDecided(state);
    else this.actions.onSaved();
    this.isDeciding = scroll.inert = false;
    this.refresh();
    const problem = draft.refusal?.problems?.[0];
    if (this.isClosed) return;
    if (problem) this.reveal(problem.field);
    else focused.focus();
  }

  reveal(key) {
    this.revealed.add(key);
    this.refresh();
    focusValue(key === "type" ? this.typeChoice : this.boxes.find((box) => box.key === key)?.input);
  }

  /** The focus starts on what is being typed or is in doubt, and never on a button that decides. */
  focusFirst() {
    const typing = this.boxes.find((box) => box.isTyping);
    const doubtful = this.firstRows.find((row) => row.state === "doubtful");
    if (typing) typing.input.focus();
    else if (doubtful) focusValue(doubtful.input);
    else this.verdict.focus();
  }

  /**
   * Enter walks through the values in doubt, and then rests on Approve. From another value it goes to the next.
   * It comes back to a value that is refused.
   */
  focusAfter(box) {
    const inputs = [...this.box.querySelectorAll(".value:not([hidden]) [data-key]")];
    const inDoubt = this.firstRows.find((row) => ["doubtful", "invalid"].includes(row.state) && row !== box);
    const next = this.firstRows.includes(box) ? inDoubt?.input : inputs[inputs.indexOf(box.input) + 1];
    focusValue(next ?? this.buttons.approve);
    this.draft.queue.then(() => {
      const isStillThere = document.activeElement === (next ?? this.buttons.approve) && !this.draft.typing;
      if (isStillThere && this.refused(box.key)) focusValue(box.input);
    });
  }

  close() {
    this.enterAll();
    this.isClosed = true;
    this.viewer.close();
  }
}

function typeOptions() {
  const option = (value) => html("option", { value }, value === "other" ? "Other document" : caption(value));
  const [posted, others] = [setup.types.filter((type) => type !== "other"), [...setup.subtypes, "other"]];
  return [
    html("option", { value: "", hidden: true, disabled: true }, "Choose…"),
    ...posted.map(option),
    html("optgroup", { label: "Not for the books" }, others.map(option)),
  ];
}
