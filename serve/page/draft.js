"use strict";
// A document while it is being corrected. Each change goes to the store, which normalises, checks and saves it.
// Until then it is held for this tab, so that a reload loses nothing.

class Draft {
  constructor(store, record) {
    this.store = store;
    this.record = record; // as the store last gave it
    this.correction = record.correction; // ahead of the record's while a change is unsaved
    this.typing = null; // {key, text} of a value that is not yet entered
    this.refusal = null; // why the last change or decision was not saved
    this.conflict = null; // what somebody else's change calls for: {clashes, isHeld}
    this.history = [];
    this.queue = Promise.resolve();
    this.onchange = () => {};
    this.storageKey = `draft ${record.extracted.sha256} ${record.id}`;
    this.restore();
  }

  get extracted() {
    return this.record.extracted;
  }

  get isUnsaved() {
    return !same(this.correction, this.record.correction);
  }

  entry(key) {
    return entryAt(this.correction, key);
  }

  original(key) {
    return extractedAt(this.correction, this.extracted, key);
  }

  rows(table) {
    return rowsOf(this.correction, this.extracted, table);
  }

  /** The value as the store has normalised it or, while its change is unsaved, as it was entered. */
  value(key) {
    const { table } = parseKey(key);
    const places = (correction) => table && rowsOf(correction, this.extracted, table).map(({ row }) => row);
    const entry = this.entry(key);
    const saved = this.record.correction;
    if (same(entry, entryAt(saved, key)) && same(places(this.correction), places(saved))) {
      return correctedAt(this.record, key);
    }
    return entry === undefined ? this.original(key) : entry;
  }

  setEntry(key, entry) {
    this.change(withEntry(this.correction, this.extracted, key, entry));
  }

  setRows(table, rows) {
    this.change(withRows(this.correction, this.extracted, table, rows));
  }

  setType(type, subtype) {
    const isExtracted = type === this.extracted.type && subtype === this.extracted.subtype;
    this.change({ ...this.correction, type: isExtracted ? null : type, subtype: isExtracted ? null : subtype });
  }

  setTyping(typing) {
    this.typing = typing;
    this.hold();
  }

  change(correction) {
    if (same(correction, this.correction)) return this.onchange();
    this.history.push(this.correction);
    this.adopt(correction);
  }

  undo() {
    if (this.history.length) this.adopt(this.history.pop());
  }

  adopt(correction) {
    this.correction = correction;
    this.hold();
    this.onchange();
    this.save();
  }

  /** Saves the changes, and with a `state` a decision, or "pending" to withdraw one. Resolves to whether it did. */
  save(state) {
    this.queue = this.queue.then(async () => {
      if (this.conflict?.isHeld) return false;
      this.refusal = null;
      const isSaved = state || this.isUnsaved ? await this.send(state ?? "pending") : true;
      this.hold();
      this.onchange();
      return isSaved;
    });
    return this.queue;
  }

  async send(state) {
    const sent = this.correction;
    try {
      this.record = await this.store.save(this.record, sent, state);
      if (this.correction === sent) this.correction = this.record.correction;
      return true;
    } catch (error) {
      if (error.code === "stale") return this.catchUp(sent, state);
      this.refusal = error;
      return false;
    }
  }

  async catchUp(sent, state) {
    const before = this.record;
    try {
      this.record = await this.store.open(before.id);
    } catch (error) {
      this.refusal = error;
      return false;
    }
    const isRedone = !same(before.extracted, this.extracted);
    // When an answer is lost on the way, the request is sent again and meets its own change.
    const isOwn = same(this.record.correction, sent) && (this.record.result.review?.state ?? "pending") === state;
    if (isOwn && !isRedone) return true;
    this.rebase(before.correction, isRedone);
    return false;
  }

  /** Puts this tab's changes on top of a newer record. They wait for a word if they would undo anything of it. */
  rebase(base, isRedone) {
    const { merged, clashes } = merge(base, this.correction, this.record.correction);
    this.correction = merged;
    this.history = [];
    const isHeld = this.isUnsaved && (clashes.length > 0 || isRedone || this.record.result.review !== null);
    this.conflict = { clashes, isHeld };
    this.save();
  }

  settleConflict(keepMine) {
    this.conflict = null;
    this.adopt(keepMine ? this.correction : this.record.correction);
  }

  hold() {
    const { correction, typing, record } = this;
    const held = { correction, typing, base: record.correction, revision: record.revision };
    inTab.set(this.storageKey, this.isUnsaved || typing ? { ...held, conflict: this.conflict } : null);
  }

  restore() {
    const held = inTab.get(this.storageKey);
    if (!held) return;
    this.typing = held.typing;
    if (same(held.correction, held.base) || same(held.correction, this.correction)) return;
    this.correction = held.correction;
    this.conflict = held.conflict;
    if (held.revision === this.record.revision) this.save();
    else this.rebase(held.base, false);
  }
}
