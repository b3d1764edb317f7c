"use strict";
// Documents that this browser keeps in IndexedDB, for a server that keeps nothing.

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

class BrowserStore extends ServerStore {
  pagesAtOnce = 4; // each request uploads the file again
  firstFilter = "all";
  promise = "The server keeps nothing. They stay in this browser until you remove them.";

  constructor() {
    super();
    const opening = indexedDB.open("seetell", 1);
    opening.onupgradeneeded = () => {
      // Files go by their names, which are made unique. So a document's source serves as its id.
      for (const name of ["files", "records", "entries"]) opening.result.createObjectStore(name);
    };
    this.database = finished(opening);
    const labels = async () => labelsFile(await this.read("records"));
    this.downloads.push({ label: "Labels for fine-tuning", name: "labels.csv", make: labels });
  }

  /** One value of a table, or without a key all of them. */
  async read(table, key) {
    const values = (await this.database).transaction(table).objectStore(table);
    return finished(key === undefined ? values.getAll() : values.get(key));
  }

  /** Runs `work` on the tables as one transaction, which no other tab can come between. */
  async write(work) {
    const database = await this.database;
    const transaction = database.transaction(database.objectStoreNames, "readwrite");
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(new Error("This browser has no room to keep it. Remove some documents."));
    });
    const [files, records, entries] = ["files", "records", "entries"].map((name) => transaction.objectStore(name));
    const put = (record) => {
      const { source: id, file, sha256, pages } = record.extracted;
      records.put({ ...record, id }, id);
      entries.put({ ...entryOf({ ...record, id }), file, sha256, pages }, id);
    };
    const drop = (source) => [records, entries].forEach((table) => table.delete(source));
    return (await Promise.all([work({ files, records, entries, put, drop }), ended]))[0];
  }

  async list(query) {
    return queryEntries(await this.read("entries"), query);
  }

  async open(id) {
    const record = await this.read("records", id);
    if (!record) throw goneRefusal();
    const { file, sha256 } = record.extracted;
    const siblings = (await this.read("entries")).filter((entry) => entry.file === file && entry.sha256 === sha256);
    return { ...record, siblings, uploaded: true };
  }

  async save(record, correction, state) {
    const changed = { ...record, ...(await this.corrected(record.extracted, correction, state)) };
    await this.write(async ({ records, put }) => {
      const stored = await finished(records.get(record.id));
      if (stored?.revision !== record.revision) throw staleRefusal();
      put(changed);
    });
    return changed;
  }

  async corrected(extracted, correction = noCorrection(), state = "pending") {
    const answer = await api.request("POST", "review/apply", { extracted, correction, state, by: reviewerName() });
    return { ...answer, revision: Math.random() };
  }

  async add(file, given) {
    const results = (await this.extract(file, given)).documents;
    const records = await Promise.all(results.map((result) => this.corrected(result)));
    const digests = (documents) => [...new Set(documents.map(({ sha256 }) => sha256))].sort();
    return this.write(async ({ files, entries, put }) => {
      const listed = Map.groupBy(await finished(entries.getAll()), (entry) => entry.file);
      const copy = [...listed.values()].find((documents) => same(digests(documents), digests(results)));
      if (copy?.length >= results.length && results.every(({ sha256 }) => sha256)) {
        toast(`${given} is in the list already.`);
        return copy.map(({ id }) => id);
      }
      let name = given; // another file of that name makes this one "scan (2).pdf"
      for (let count = 2; listed.has(name); count++) name = given.replace(/(\.\w+)?$/, ` (${count})$1`);
      const renamed = (result) => ({ ...result, file: name, source: name + result.source.slice(result.file.length) });
      files.put(file, name);
      return records.map(({ extracted, result, ...rest }) => {
        put({ ...rest, added: new Date().toISOString(), extracted: renamed(extracted), result: renamed(result) });
        return renamed(result).source;
      });
    });
  }

  remove({ extracted: { file } }) {
    return this.write(async ({ files, entries, drop }) => {
      for (const entry of await finished(entries.getAll())) if (entry.file === file) drop(entry.id);
      files.delete(file);
    });
  }

  removeAll() {
    return this.write(({ files, records, entries }) => [files, records, entries].forEach((table) => table.clear()));
  }

  /** A document whose pages stay the same keeps its corrections and its decision. */
  async split({ extracted, siblings, added }, groups) {
    const { sha256, file } = extracted;
    const fields = { groups: JSON.stringify({ [sha256]: groups }) };
    const results = (await this.extract(await this.file({ extracted }), file, fields)).documents;
    const before = await Promise.all(siblings.map(({ source }) => this.read("records", source)));
    const record = (result) => {
      const [kept, ...others] = before.filter((old) => old && same(old.extracted.pages, result.pages));
      if (!kept || others.length) return this.corrected(result);
      const { source } = result;
      return { ...kept, extracted: { ...kept.extracted, source }, result: { ...kept.result, source } };
    };
    const records = await Promise.all(results.filter((result) => result.sha256 === sha256).map(record));
    await this.write(({ put, drop }) => {
      for (const { source } of siblings) drop(source);
      for (const each of records) put({ ...each, added });
    });
    return records.map(({ extracted }) => extracted.source);
  }

  file({ extracted }) {
    return this.read("files", extracted.file);
  }

  async post(route, record, fields) {
    const { source, file, pages } = record.extracted;
    const part = JSON.stringify({ source, file, pages });
    return api.request("POST", route, formData({ file: await this.file(record), part, ...fields }));
  }

  async export(name) {
    const results = (await this.read("records")).map(({ result }) => result);
    return api.request("POST", `review/downloads/${name}`, { results });
  }
}
