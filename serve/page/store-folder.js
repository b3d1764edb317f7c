"use strict";
// The documents that `seetell review --to` wrote beside the page. With no server to normalise and check, changes are
// shown as they were entered. They stay in this browser, and go back to the destination as a file.

const awaited = new Map(); // by a document's id, what takes its content

/** What each script in pages/ calls. */
function arrived(content) {
  awaited.get(content.record.id)(content);
}

class FolderStore {
  pagesAtOnce = 1;
  firstFilter = "all";
  checksLater = true;
  promise = "No document needs review.";
  downloads = [
    { label: "Decisions, for seetell correct", name: "decisions.csv", make: () => this.decisionsFile() },
    { label: "Labels for fine-tuning", name: "labels.csv", make: async () => labelsFile(await this.changedRecords()) },
  ];

  constructor(entries) {
    this.entries = new Map(entries.map((entry) => [entry.id, entry]));
    this.content = remembered((id) => this.load(id));
  }

  load(id) {
    return new Promise((resolve, reject) => {
      awaited.set(id, resolve);
      const src = `pages/${id}.js`;
      document.head.append(html("script", { src, onerror: () => reject(new Error(`${src} is missing.`)) }));
    });
  }

  /** With the destination's revision in it, so that a folder that is written after the hand-back starts afresh. */
  storageKey(id) {
    return `decision ${this.entries.get(id).revision} ${id}`;
  }

  async list(query) {
    const entries = [...this.entries.values()].map((entry) => inBrowser.get(this.storageKey(entry.id))?.entry ?? entry);
    return queryEntries(entries, query);
  }

  async open(id) {
    if (!this.entries.has(id)) throw goneRefusal();
    const { record } = await this.content(id);
    const saved = inBrowser.get(this.storageKey(id));
    return saved ? laidOver(record, saved) : { ...record, revision: null };
  }

  async save({ id, revision }, correction, state) {
    const { record } = await this.content(id);
    const review = state === "pending" ? null : { state, by: reviewerName(), at: new Date().toISOString() };
    const saved = { correction, review, revision: Math.random() };
    const changed = laidOver(record, saved);
    const problems = [...mistyped(correction), ...(state === "approved" ? changed.problems : [])];
    if (problems.length && state !== "rejected") throw new Refusal("invalid", problems[0].message, problems);
    if ((inBrowser.get(this.storageKey(id))?.revision ?? null) !== revision) throw staleRefusal();
    if (!inBrowser.set(this.storageKey(id), { ...saved, entry: entryOf(changed) })) {
      throw new Error("This browser cannot store it. Allow it to keep data for local files.");
    }
    return changed;
  }

  async images({ id }, page) {
    return [(await this.pagesOf(id)).images[page - 1]];
  }

  async lines({ id }) {
    return (await this.pagesOf(id)).lines;
  }

  async pagesOf(id) {
    const content = await this.content(id);
    if (content.notice) throw new Error(content.notice);
    return content;
  }

  changedRecords() {
    const ids = [...this.entries.keys()].filter((id) => inBrowser.get(this.storageKey(id)));
    return Promise.all(ids.map((id) => this.open(id)));
  }

  async decisionsFile() {
    const decided = (await this.changedRecords()).filter(({ result }) => result.review);
    if (!decided.length) throw new Error("No document has been approved or rejected yet.");
    const rows = decided.map(({ id, result: { source, review }, correction }) => ({
      source,
      review: review.state,
      by: review.by,
      revision: this.entries.get(id).revision,
      // Without a semicolon in it, no part of the JSON is taken for the start of a formula and escaped.
      correction: JSON.stringify(correction).replaceAll(";", "\\u003b"),
    }));
    return csvFile(rows);
  }
}

/** The record with a correction's entries in place of its values. Checks of the old figures no longer hold. */
function laidOver(record, { correction, review, revision }) {
  const { extracted } = record;
  const value = (entry) => entry && { ...entry, value: entry.value ?? entry.text, confidence: 1 };
  const row = (found, entries) => {
    return { ...found, ...Object.fromEntries(Object.entries(entries).map(([name, entry]) => [name, value(entry)])) };
  };
  const result = { ...record.result, review };
  const isUntouched = ({ field }) => !field || entryAt(correction, field) === undefined;
  if (!same(correction, record.correction)) {
    for (const group of ["fields", "custom"]) result[group] = row(extracted[group], correction[group]);
    for (const table of TABLES) {
      result[table] = rowsOf(correction, extracted, table).map((each) => row(extracted[table][each.row], each.cells));
    }
    const { type, subtype } = correction.type ? correction : extracted;
    const review_reasons = result.review_reasons.filter(
      (reason) => reason.code !== "unreadable" && isUntouched(reason),
    );
    Object.assign(result, { type, subtype, checks: [], posting: null, review_reasons });
  }
  const isOpen = (problem) => (problem.field === "type" ? !result.type : isUntouched(problem));
  const problems = record.problems.filter(isOpen);
  if (!result.fields.total && result.type !== "other" && !problems.some(({ field }) => field === "total")) {
    problems.push({ field: "total", message: "Enter the total before you approve.", choices: [] });
  }
  return { ...record, correction, result, problems, revision };
}

/** Typed amounts and dates that are not in the normalised form, which is the only one that is sure to be taken. */
function mistyped(correction) {
  const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && new Date(text).toJSON()?.startsWith(text);
  const forms = {
    amount: [(text) => /^-?\d+(\.\d+)?$/.test(text), "Type an amount as in 1234.50."],
    date: [isDay, "Type a date as in 2026-03-14."],
  };
  const cells = TABLES.flatMap((table) =>
    (correction[table] ?? []).flatMap(({ cells }, index) => Object.keys(cells).map((n) => `${table}.${index}.${n}`)),
  );
  return [...Object.keys(correction.fields), ...cells].flatMap((field) => {
    const entry = entryAt(correction, field);
    const [fits, message] = forms[schemaOf(field).kind] ?? [];
    const isTyped = entry && !entry.value && !entry.regions.length;
    return isTyped && fits && !fits(entry.text) ? [{ field, message, choices: [] }] : [];
  });
}
