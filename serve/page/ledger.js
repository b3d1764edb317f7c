"use strict";
// A document's values, with what needs a look first.

const GROUPS = [
  ["Vendor", /^vendor_/],
  ["Customer", /^customer_/],
  ["Document", /^(document_number|purchase_order|date|time|due_date|payment_terms|currency)$/],
  ["Amounts", /^(subtotal|discount|shipping|service_charge|tax|tip|rounding|total)$/],
  ["Payment", /./],
];
const PARTY = /^(vendor|customer)_/; // which its group's title says
const REQUIRED = ["total", "date"];
const FIRST = ["total", "date", "currency", "document_number", "iban"]; // money moves by these

class Ledger {
  constructor(paper, result, onApprove) {
    Object.assign(this, { paper, result, onApprove, corrections: paper.corrections, added: new Set() });
    this.box = byId("ledger");
    this.viewer = new Viewer(paper, result.pages);
    this.picker = new Picker(this.viewer);
    this.render();
    this.box.querySelector(".scroll").scrollTo(0, 0);
  }

  render(focusKey) {
    const scrolled = this.box.querySelector(".scroll")?.scrollTop ?? 0;
    for (const sheet of this.viewer.sheets) sheet.values.replaceChildren();
    this.cells = [];
    const shown = ([name, found]) => found || REQUIRED.includes(name) || this.added.has(name) || this.corrections.values[name];
    const fields = Object.entries(this.result.fields).filter(shown).map(([name, found]) => {
      return this.cell({ key: name, name, label: caption(name), found, required: REQUIRED.includes(name) });
    });
    const rank = (cell) => (FIRST.includes(cell.name) ? FIRST.indexOf(cell.name) : FIRST.length);
    const doubtful = fields.filter((cell) => cell.doubtful).sort((a, b) => rank(a) - rank(b));
    const groups = GROUPS.map(([title]) => {
      const own = fields.filter((cell) => !cell.doubtful && GROUPS.find(([, names]) => names.test(cell.name))[0] === title);
      return this.section(title, own.map((cell) => this.row(cell, { label: caption(cell.name.replace(PARTY, "")) })));
    });
    const custom = Object.entries(this.result.custom).map(([name, found]) => this.cell({ name, label: caption(name), found }));
    const [items, taxes] = [this.items(), this.taxes()];
    const passed = this.result.checks.filter((check) => check.passed);
    const sections = [
      this.attention(doubtful),
      groups.slice(0, 3), items, groups[3], taxes, groups[4],
      this.section("Also asked for", custom.map((cell) => this.row(cell))),
      this.marks(),
      this.adder(fields),
      this.section("Checks passed", passed.map((check) => html("p.note.passed", {}, check.detail))),
      this.paper.ask && this.asking(),
    ];
    this.head = html("div.head");
    this.approve = html("button", { id: "approve", title: "Ctrl+Enter", onclick: () => this.toggleApproval() });
    const keys = [["Enter", "confirm"], ["F2", "pick on page"], ["Esc", "undo"]];
    const help = html("small.keys", {}, keys.map(([key, meaning]) => html("span", {}, html("kbd", {}, key), meaning)));
    const scroll = html("div.scroll", {}, this.head, sections);
    this.box.replaceChildren(scroll, html("footer", {}, help, this.approve));
    this.refresh();
    scroll.scrollTop = scrolled;
    this.cells.find((cell) => focusKey && cell.key === focusKey)?.input.focus();
  }

  cell(facts) {
    this.cells.push(new Cell(this, facts));
    return this.cells.at(-1);
  }

  section(title, content, selector = "section") {
    return present(content).length > 0 && html(selector, {}, html("h2", {}, title), content);
  }

  row(cell, { label = cell.label, withCutting = false } = {}) {
    const { found } = cell;
    const sureness = found && (found.value === null ? "unclear" : `${Math.floor(100 * found.confidence)}%`);
    const was = html("small.was", {}, found ? ["was ", html("s", {}, cell.extracted)] : "added");
    const cutting = withCutting && found?.regions[0] && this.viewer.cutting(found.regions[0]);
    const name = html("span.label", { onclick: () => cell.input.focus() }, label);
    const value = html("span.value", { title: found && `Printed as ${found.text}` }, cell.input, was, cutting);
    const chance = html("small.chance", { title: "Confidence" }, sureness);
    return cell.mount(html("div.row", { "data-name": cell.name }, name, value, chance, cell.buttons()));
  }

  attention(doubtful) {
    const notes = this.result.checks.filter((check) => !check.passed).map((check) => check.detail);
    if (this.result.type === "other") notes.unshift("This does not look like a receipt, an invoice or a credit note.");
    const lines = this.cells.filter((cell) => cell.doubtful && cell.key?.startsWith("item."));
    const onclick = () => (lines.find((cell) => cell.state === "doubtful") ?? lines[0]).input.focus();
    const content = [
      notes.map((note) => html("p.note.failed", {}, note)),
      doubtful.map((cell) => this.row(cell, { withCutting: true })),
      lines.length > 0 && html("button.link", { onclick }, `${plural(lines.length, "doubtful value")} among the items`),
    ];
    return this.section("Check first", content, "section.attention");
  }

  table(columns, rows) {
    const headings = columns.map((name) => html("th", { scope: "col", "data-name": name }, caption(name)));
    return html("div.table", {}, html("table", {}, html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows)));
  }

  tableCell(facts) {
    const cell = this.cell(facts);
    return cell.mount(html("td", { "data-name": facts.name }, cell.input, facts.key && cell.buttons()));
  }

  items() {
    const { items } = this.result, ids = this.corrections.itemIds(this.result);
    const used = (name) => ["description", "quantity", "unit_price", "amount"].includes(name) || items.some((item) => item[name]);
    const columns = [...setup.itemColumns.filter((name) => name !== "amount" && used(name)), "amount"];
    const change = (chosen, focusKey) => {
      const original = chosen.length === items.length && chosen.every((id, index) => id === index);
      this.corrections.change({ items: original ? null : chosen });
      this.render(focusKey);
    };
    const rows = ids.map((id, index) => {
      const label = (name) => `Item ${index + 1} ${caption(name).toLowerCase()}`;
      const cells = columns.map((name) => this.tableCell({ key: `item.${id}.${name}`, name, label: label(name), found: items[id]?.[name] }));
      const remove = iconButton("remove", `Remove item ${index + 1}`, () => change(ids.filter((other) => other !== id)));
      return html("tr", {}, cells, html("td.end", {}, remove));
    });
    const fresh = `new${Date.now()}`, removed = [...items.keys()].filter((id) => !ids.includes(id));
    const restore = () => change([...items.keys(), ...ids.filter((id) => !items[id])]);
    return this.section("Items", [
      rows.length > 0 && this.table(columns, rows),
      html("button.link", { onclick: () => change([...ids, fresh], `item.${fresh}.description`) }, "Add an item"),
      removed.length > 0 && html("button.link", { onclick: restore }, `Restore ${plural(removed.length, "item")}`),
    ]);
  }

  taxes() {
    const rows = this.result.taxes.map((tax, index) => {
      const cells = Object.entries(tax).map(([name, found]) => this.tableCell({ name, label: `Tax ${index + 1} ${name}`, found }));
      return html("tr", {}, cells);
    });
    return this.section("Tax lines", [rows.length > 0 && this.table(Object.keys(this.result.taxes[0]), rows)]);
  }

  adder(fields) {
    const missing = Object.keys(this.result.fields).filter((name) => !fields.some((cell) => cell.name === name));
    const choice = html("select", { "aria-label": "A field that was missed" }, missing.map((value) => html("option", { value }, caption(value))));
    const onclick = () => (this.added.add(choice.value), this.render(choice.value));
    return this.section("Something missed?", [missing.length > 0 && html("div.bar", {}, choice, html("button", { onclick }, "Add field"))]);
  }

  /** A result has them if it was extracted with --marks. An upload's are looked for on request. */
  marks() {
    const { marked } = this.result, marks = marked ? this.result.marks : this.foundMarks;
    const onclick = async ({ target }) => {
      target.textContent = "Looking…";
      try {
        this.foundMarks = await this.paper.marks();
        if (target.isConnected) this.render();
      } catch (error) {
        target.textContent = error.message;
      }
    };
    if (!marks) return this.section("Marks", [this.paper.marks && html("button.link", { id: "find-marks", onclick }, "Find what is marked")]);
    const rows = marks.map((mark) => {
      const facts = { name: "marked_passage", label: caption(mark.kind ?? "marked"), found: { ...mark, value: mark.text } };
      return this.row(new Cell(this, facts));
    });
    const note = rows.length ? marked?.sum && `The marked amounts come to ${marked.sum}, as extracted.` : "Nothing is marked.";
    return this.section("Marks", [rows, note && html("p.note", {}, note)]);
  }

  asking() {
    const answers = html("div", { id: "answers", "aria-live": "polite" });
    const input = html("input", { id: "question", "aria-label": "Question", placeholder: "What is the room number?", required: true, maxlength: 1000 });
    const onsubmit = async (event) => {
      event.preventDefault();
      const question = input.value, note = answers.appendChild(html("p.note", {}, "Looking…"));
      try {
        const found = await this.paper.ask(question);
        if (!found) return void (note.textContent = `“${question}”: no answer is printed under those words.`);
        const cell = new Cell(this, { name: "answer", label: question, found });
        note.replaceWith(this.row(cell, { withCutting: true }));
        cell.element.scrollIntoView({ block: "nearest" });
        this.viewer.reveal(cell.shapes[0]);
        input.value = "";
      } catch (error) {
        note.textContent = error.message;
      }
    };
    return this.section("Ask the document", [html("form.bar", { onsubmit }, input, html("button", {}, "Ask")), answers]);
  }

  /** The parts that follow from the cells. */
  refresh() {
    const text = (name) => this.cells.find((cell) => cell.key === name)?.text;
    const { approved } = this.corrections, [state, verdict] = standing(this.paper);
    const facts = [caption(this.result.type), text("document_number"), text("date")].filter(Boolean).join(" · ");
    this.head.replaceChildren(
      html("div", {}, html("h1", {}, text("vendor_name") || this.paper.name), html("p", {}, facts)),
      html("div.sum", {}, html("strong", {}, html("small", {}, text("currency")), text("total") || "–"), html("span.badge", { "data-state": state }, verdict)),
    );
    this.approve.textContent = approved ? "Withdraw approval" : "Approve";
    this.approve.classList.toggle("primary", !approved);
  }

  toggleApproval() {
    this.corrections.change({ approved: !this.corrections.approved });
    for (const cell of this.cells) cell.refresh();
    this.refresh();
    if (this.corrections.approved) this.onApprove();
  }

  /** Enter walks the doubtful values, and then rests on Approve. From any other value it goes to the next. */
  focusAfter(cell) {
    const inputs = [...this.box.querySelectorAll("[data-key]")], later = inputs.slice(inputs.indexOf(cell.input) + 1);
    const next = later.find((input) => !cell.doubtful || input.closest(".cell").dataset.state === "doubtful");
    (next ?? this.approve).focus();
    next?.select();
  }

  close() {
    this.picker.finish(false);
    this.viewer.close();
  }
}
