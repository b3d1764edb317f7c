"use strict";
// The items or the tax lines, with rows that can be added and removed.

const TABLE_KINDS = {
  items: { title: "Items", noun: "item", group: "item", usual: ["description", "quantity", "unit_price", "amount"] },
  taxes: { title: "Tax lines", noun: "tax line", group: "tax", usual: ["rate", "base", "amount"] },
};

class ValueTable {
  constructor(form, table) {
    Object.assign(this, TABLE_KINDS[table], { form, table, draft: form.draft, boxes: [], showsAll: false });
    const names = Object.keys(setup.schema).filter((name) => setup.schema[name].group === this.group);
    // The amount stands last, as it does in print.
    this.allColumns = [...names.map((name) => name.split(".")[1]).filter((name) => name !== "amount"), "amount"];
    this.content = html("div");
    this.element = section(this.title, this.content);
    this.element.id = table;
  }

  /** The boxes are made anew only when rows or columns change, so that typing and the focus are left alone. */
  refresh() {
    const rows = this.draft.rows(this.table);
    const isUsed = (name) =>
      this.draft.extracted[this.table].some((row) => row[name]) || rows.some((r) => r.cells[name]);
    const columns = this.allColumns.filter((name) => this.showsAll || this.usual.includes(name) || isUsed(name));
    const shape = { columns, rows: rows.map(({ row }) => row) };
    if (!same(shape, this.shape)) this.build(columns, rows);
    this.shape = shape;
    for (const box of this.boxes) box.refresh();
  }

  build(columns, rows) {
    for (const box of this.boxes) box.highlight.draw([]);
    this.boxes = [];
    const captionOf = (name) => schemaOf(`${this.table}.0.${name}`).caption;
    const cell = (index, name) => {
      const label = `${caption(this.noun)} ${index + 1}, ${captionOf(name).toLowerCase()}`;
      this.boxes.push(new ValueBox(this.form, `${this.table}.${index}.${name}`, html("td"), label));
      return this.boxes.at(-1).element;
    };
    const row = (_, index) => {
      const remove = iconButton("remove", `Remove ${this.noun} ${index + 1}`, () => this.remove(index));
      const cells = columns.map((name) => cell(index, name));
      return html("tr", {}, cells, html("td", {}, remove));
    };
    const headings = columns.map((name) => html("th", { scope: "col", "data-name": name }, captionOf(name)));
    const parts = [html("thead", {}, html("tr", {}, headings)), html("tbody", {}, rows.map(row))];
    const showAll = () => ((this.showsAll = true), this.refresh());
    refill(
      this.content,
      rows.length > 0 && html("div.table", {}, html("table", {}, parts)),
      linkButton(`Add ${this.table === "items" ? "an" : "a"} ${this.noun}`, () => this.add()),
      this.removed.length > 0 && linkButton(`Restore ${plural(this.removed.length, this.noun)}`, () => this.restore()),
      rows.length > 0 && columns.length < this.allColumns.length && linkButton("More columns", showAll),
    );
  }

  add() {
    this.form.enterAll();
    this.draft.setRows(this.table, [...this.draft.rows(this.table), { row: null, cells: {} }]);
    this.refresh();
    focusValue(this.boxes.at(-this.shape.columns.length).input);
  }

  /** The extracted rows that are no longer in the table. */
  get removed() {
    const kept = new Set(this.draft.rows(this.table).map(({ row }) => row));
    return [...this.draft.extracted[this.table].keys()].filter((row) => !kept.has(row));
  }

  restore() {
    this.form.enterAll();
    const rows = [...this.draft.rows(this.table), ...this.removed.map((row) => ({ row, cells: {} }))];
    const place = ({ row }) => row ?? rows.length; // added rows stay at the end
    this.draft.setRows(
      this.table,
      rows.sort((a, b) => place(a) - place(b)),
    );
  }

  remove(index) {
    this.form.enterAll();
    this.draft.setRows(this.table, this.draft.rows(this.table).toSpliced(index, 1));
  }
}
