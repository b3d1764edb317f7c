"use strict";
// A store holds the documents and their decisions: in a destination, in this browser, or in the page's own folder.
//
// A record is {id, extracted, correction, result, problems, revision, siblings}: `result` is `extracted` with the
// correction applied, `problems` is what stands in the way of approval, and `siblings` are the documents that were
// cut from the same PDF or picture. An entry is a record's line in the list. Every store has:
//
//   list(query) -> {rows, total, counts}           open(id) -> record
//   save(record, correction, state) -> record      images(record, first) -> addresses of `pagesAtOnce` pictures
//   lines(record) -> lines with their words        downloads: [{label, name, make}]
//
// Stores with a server also have add(file, name), remove(record), split(record, groups), file(record),
// ask(record, question) and marks(record). A store without one has `checksLater`, and `prepare(record)` is optional.

const STATES = {
  flagged: "To review",
  failed: "Cannot be read",
  passed: "No review needed",
  approved: "Approved",
  rejected: "Rejected",
};
const UNDECIDED = ["flagged", "failed"];

/** The states that a choice of the list's filter shows. */
const statesOf = (filter) => ({ all: Object.keys(STATES), flagged: UNDECIDED })[filter] ?? [filter];

const LISTED_FIELDS = ["vendor_name", "document_number", "date", "total"];

function stateOf({ extracted, correction, result }) {
  if (result.review) return result.review.state;
  if (isChanged(correction)) return "flagged";
  return extracted.status === "failed" ? "failed" : result.needs_review ? "flagged" : "passed";
}

function entryOf(record) {
  const { source, fields, confidence, review_reasons } = record.result;
  const values = Object.fromEntries(LISTED_FIELDS.map((name) => [name, fields[name]?.value]));
  const facts = { state: stateOf(record), reason: review_reasons[0]?.message, document_confidence: confidence };
  return { id: record.id, source, added: record.added, ...values, ...facts };
}

/** What the server does for a destination's list, for entries that are at hand. */
function queryEntries(entries, { state, search, sort, limit }) {
  const words = search.toLowerCase().split(/\s+/);
  const matches = (entry) => {
    const text = [entry.source, ...LISTED_FIELDS.map((name) => entry[name])].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const compare = {
    source: (a, b) => a.localeCompare(b, "en", { numeric: true }),
    added: (a, b) => b.localeCompare(a),
    vendor_name: (a, b) => a.localeCompare(b),
    date: (a, b) => b.localeCompare(a),
    total: (a, b) => b - a,
    document_confidence: (a, b) => a - b,
  }[sort];
  const emptyLast = ({ [sort]: a }, { [sort]: b }) =>
    a == null || b == null ? (a == null) - (b == null) : compare(a, b);
  const [found, counts] = [entries.filter(matches), {}];
  for (const entry of found) counts[entry.state] = (counts[entry.state] ?? 0) + 1;
  const shown = found.filter((entry) => statesOf(state).includes(entry.state)).sort(emptyLast);
  return { rows: shown.slice(0, limit), total: shown.length, counts };
}

const staleRefusal = () => new Refusal("stale", "The document has been changed elsewhere.");
const goneRefusal = () => new Refusal("not_found", "This document is no longer in the list.");

/** What the two stores with a server share. Each has its own way to send a document: `post(route, record, fields)`. */
class ServerStore {
  downloads = [
    ["Excel workbook", "results.xlsx"],
    ["CSV of the documents", "results.csv"],
    ["CSV of the items", "results-items.csv"],
    ["CSV of the tax lines", "results-taxes.csv"],
  ].map(([label, name]) => ({ label, name, make: () => this.export(name) }));

  async extract(file, name, fields = {}) {
    const upload = new File([file], name);
    const answer = await api.request("POST", "extract", formData({ file: upload, split: true, ...fields }));
    if (!answer.documents.length)
      throw new Refusal("no_document", answer.skipped[0]?.reason ?? "It holds no document.");
    return answer;
  }

  async images(record, first) {
    return (await this.post("pages", record, { first, count: this.pagesAtOnce })).images;
  }

  async lines(record) {
    return (await this.post("read", record, {})).lines;
  }

  async ask(record, question) {
    return (await this.post("ask", record, { question })).answer;
  }

  async marks(record) {
    return (await this.post("marks", record, {})).marks;
  }
}
