"use strict";
// What a person has said of a document, and the labels file that it becomes.

// Also after a semicolon, where a spreadsheet set to another locale starts a cell.
const FORMULA = /(^|;)(?=[ "]*[=+\-@＝＋－＠])/g;

class Corrections {
  static onchange = () => {};

  /** Kept in the browser by the document's digest, so that a closed tab loses nothing. */
  constructor(sha256) {
    this.key = `seetell-1-${sha256}`;
    this.values = {}; // by a cell's key: {text, regions}; without `regions`, the extracted ones stand
    this.approved = false;
    this.items = null; // the item rows' ids, once a row is added or removed
    try {
      Object.assign(this, JSON.parse(localStorage.getItem(this.key)));
    } catch {} // storage is off
  }

  get any() {
    return this.approved || this.items !== null || Object.keys(this.values).length > 0;
  }

  change(changes) {
    Object.assign(this, changes);
    try {
      if (this.any) localStorage.setItem(this.key, JSON.stringify(this));
      else localStorage.removeItem(this.key);
    } catch {
      Corrections.unsaved = true;
    }
    Corrections.onchange();
  }

  set(key, value) {
    if (value) this.values[key] = value;
    else delete this.values[key];
    this.change({});
  }

  itemIds(result) {
    return this.items ?? result.items.map((_, index) => index);
  }

  /** Only what a person vouched for. Items go whole or not at all, as a partial table would deny the other rows. */
  rows(file, result) {
    const text = (key, found, vouched) => this.values[key]?.text ?? (vouched && found ? found.text : "");
    const fields = Object.entries(result.fields).map(([name, found]) => [name, text(name, found, this.approved)]);
    const touched = this.approved || this.items || Object.keys(this.values).some((key) => key.startsWith("item."));
    const item = (id) => setup.itemColumns.map((c) => [`item.${c}`, text(`item.${id}.${c}`, result.items[id]?.[c], true)]);
    const [first = [], ...rest] = (touched ? this.itemIds(result) : []).map(item).filter((row) => row.some(([, t]) => t));
    return [[...fields, ...first], ...rest].map((cells) => ({ file, ...Object.fromEntries(cells) }));
  }
}

function labelsCsv(rows) {
  const named = new Set(rows.flatMap(Object.keys));
  const columns = [...named].filter((name) => rows.some((row) => row[name]));
  const cell = (text = "") => {
    const inert = text.replace(/[\t\r\n]+/g, " ").replace(FORMULA, "$1'");
    return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  const lines = [columns, ...rows.map((row) => columns.map((name) => cell(row[name])))];
  // Excel takes a file without the byte order mark for the system's code page.
  return "\ufeff" + lines.map((line) => line.join(",") + "\r\n").join("");
}
