"use strict";
// The CSV files that the page writes by itself.

// A formula's first character, also after a semicolon, where a spreadsheet in another locale starts a cell.
const FORMULA = /(^|;)(?=[ "]*[=+\-@＝＋－＠])/g;

/** A Blob of rows that are objects. Columns that are empty throughout are left out. */
function csvFile(rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))].filter((name) => rows.some((row) => row[name]));
  const cell = (text) => {
    const inert = (text ?? "").replace(/[\t\r\n]+/g, " ").replace(FORMULA, "$1'");
    return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  };
  const lines = [columns, ...rows.map((row) => columns.map((name) => row[name]))];
  // Excel takes a file without the byte order mark for the system's code page.
  return new Blob(["\ufeff", ...lines.map((line) => `${line.map(cell).join(",")}\r\n`)]);
}

/** Labels for fine-tuning: the values that a person has set, confirmed or approved, as they are printed. */
function labelsFile(records) {
  const rows = records.filter(({ result }) => result.review?.state !== "rejected").flatMap(labelRows);
  if (!rows.length) throw new Error("No document has been corrected or approved yet.");
  return csvFile(rows);
}

function labelRows({ result, correction }) {
  const isApproved = result.review?.state === "approved";
  const isWholeFile = result.source === result.file; // a label cannot name a part of a file
  if (!isWholeFile || !(isApproved || isChanged(correction))) return [];
  const fields = Object.entries(result.fields)
    .filter(([name]) => isApproved || name in correction.fields)
    .map(([name, value]) => [name, value?.text]);
  // Items go whole or not at all, because a partial table would say that the other rows are no items.
  const items = isApproved || correction.items ? result.items : [];
  const [first = [], ...rest] = items.map((item) => Object.entries(item).map(([name, v]) => [`item.${name}`, v?.text]));
  return [[...fields, ...first], ...rest].map((cells) => ({ file: result.file, ...Object.fromEntries(cells) }));
}
