"use strict";
// The page as a whole: it joins a store, the list and the form of the open document.

const LIST_REFRESH = 20_000; // ms; a job or another person may be at work on the same destination
let setup;

/** What setup.js calls. It has `entries` in a page that `seetell review --to` wrote. */
async function start(given) {
  setup = given;
  pointer.watch();
  addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));
  document.body.classList.toggle("serverless", Boolean(setup.entries));
  byId("reviewer").value = inBrowser.get("reviewer") ?? "";
  byId("reviewer").onchange = ({ target }) => setReviewer(target.value);
  if (setup.entries) return new ReviewPage(new FolderStore(setup.entries)).begin();

  const { destination, user } = await api.request("GET", "review"); // so the key is asked for before any upload
  byId("place").textContent = destination ?? "";
  byId("reviewer").value ||= user ?? "";
  return new ReviewPage(destination ? new DestinationStore() : new BrowserStore()).begin();
}

class ReviewPage {
  constructor(store) {
    this.store = store;
    this.form = null;
    this.saving = new Map(); // by id, the drafts of documents that were left before their changes were saved
    this.list = new DocumentList(store, (id) => this.open(id));
    const onAdded = (ids, isFirst) => this.onAdded(ids, isFirst);
    this.uploads = store.add && new Uploads(store, onAdded, () => this.showLayout());
    byId("promise").textContent = store.promise;
    this.fillMenu();
    const arrange = (change) => this.form?.viewer.arrange(change(this.form.viewer));
    byId("smaller").onclick = () => arrange(({ zoom }) => ({ zoom: zoom / 1.3 }));
    byId("larger").onclick = () => arrange(({ zoom }) => ({ zoom: zoom * 1.3 }));
    byId("turn").onclick = () => arrange(({ turns }) => ({ turns: turns + 1 }));
    addEventListener("keydown", (event) => this.onKey(event));
    addEventListener("beforeunload", (event) => this.isBusy && event.preventDefault());
  }

  async begin() {
    await this.list.refresh();
    document.body.classList.remove("starting");
    setInterval(() => document.hidden || api.delayed.size || this.list.refresh(), LIST_REFRESH);
    const first = this.list.entries.find(({ state }) => UNDECIDED.includes(state)) ?? this.list.entries[0];
    await this.open(inTab.get("open") ?? first?.id, () => this.open(first?.id));
  }

  get isBusy() {
    return this.uploads?.left > 0 || [this.form?.draft, ...this.saving.values()].some((draft) => draft?.isUnsaved);
  }

  showLayout() {
    document.body.classList.toggle("empty", this.list.isEmpty && !byId("uploads").hasChildNodes());
    byId("menu-button").disabled = this.list.isEmpty;
  }

  fillMenu() {
    const item = (label, action) => {
      const onclick = () => (byId("menu").hidePopover(), action());
      return html("button", { onclick }, label);
    };
    const download = async ({ name, make }) => {
      this.form?.enterAll();
      await this.form?.draft.queue;
      toast(`Making ${name}…`);
      saveFile(name, await make());
      refill(byId("toast"));
    };
    refill(
      byId("menu"),
      this.store.downloads.map((each) => item(each.label, () => download(each))),
      this.store.removeAll && [html("hr"), item("Remove all from this browser…", () => this.removeAll())],
    );
  }

  /** Opens a document, or calls `whenGone` if it is no longer there. With no id, it says that nothing is left. */
  async open(id, whenGone) {
    const say = (...content) => refill(byId("form"), html("div.message", { role: "status" }, content));
    this.closeForm();
    const turn = (this.turn = Symbol());
    this.list.select(id);
    inTab.set("open", id ?? null);
    this.showLayout();
    if (!id) return say(!this.list.isEmpty && html("h1", {}, "Nothing is left to review."));
    say(html("p", {}, "Opening…"));
    try {
      await this.saving.get(id)?.queue;
      const record = await this.store.open(id);
      if (this.turn === turn) this.showForm(record);
    } catch (error) {
      if (this.turn !== turn) return;
      if (error.code === "not_found" && whenGone) return whenGone();
      say(html("p.note.failed", {}, error.message), html("button", { onclick: () => this.open(id) }, "Try again"));
    }
  }

  showForm(record) {
    const isSearching = document.activeElement.matches("#query *, #reviewer, dialog *");
    this.saving.delete(record.id);
    const form = new DocumentForm(this.store, new Draft(this.store, record), {
      onSaved: () => this.list.refresh(),
      onDecided: (state) => this.onDecided(form, state),
      split: () => this.split(form),
      remove: () => this.remove(form.draft.record),
    });
    this.form = form;
    const listed = this.list.entries.find(({ id }) => id === record.id);
    if (listed?.state !== stateOf(record)) this.list.refresh();
    if (!isSearching) form.focusFirst();
  }

  closeForm() {
    const { form } = this;
    this.form = null;
    form?.close();
    if (!form?.draft.isUnsaved) return;
    const { draft } = form;
    const { id } = draft.record;
    this.saving.set(id, draft);
    draft.queue.then(() => {
      if (!draft.isUnsaved) return this.list.refresh();
      const show = linkButton("Show", () => this.open(id));
      toast(`Your changes to ${shortName(draft.extracted)} are not saved. `, show);
    });
  }

  async onDecided(form, state) {
    const { id, extracted } = form.draft.record;
    const next = await this.list.nextToReview();
    const back = linkButton("Open it again", () => this.open(id));
    if (next) toast(`${STATES[state]}: ${shortName(extracted)}. `, back);
    else toast(`${STATES[state]}. Nothing in this list is left to review.`);
    if (next && this.form === form) this.open(next);
  }

  async onAdded([id], isFirst) {
    // A person who has begun on the open document is not taken away from it.
    const isAtWork = this.form && (this.form.draft.typing || this.form.picker.target || this.form.isDeciding);
    if (!isFirst || isAtWork) return this.list.refresh();
    await this.list.showAll();
    await this.open(id);
  }

  async split({ draft }) {
    const groups = await askForGroups(this.store, draft.record);
    if (!groups) return;
    await draft.queue;
    const { record } = draft;
    await this.open(null);
    refill(byId("form"), html("div.message", { role: "status" }, "Reading the pages again…"));
    let { id } = record;
    try {
      const ids = await this.store.split(record, groups);
      id = ids[groups.findIndex((group) => group.includes(record.extracted.pages[0].number))];
      lookedUp.clear();
    } finally {
      await this.list.refresh();
      await this.open(id);
    }
  }

  async remove(record) {
    const warning = html("p", {}, "Every document in this file goes, with its corrections and its decision.");
    if (!(await confirmed(`Remove ${record.extracted.file}?`, warning, "Remove"))) return;
    const next = await this.list.neighbour(1);
    await this.store.remove(record);
    lookedUp.clear();
    await this.list.refresh();
    await this.open((this.list.entries.find(({ id }) => id === next) ?? this.list.entries.at(-1))?.id);
  }

  async removeAll() {
    const warning = html(
      "p",
      {},
      "Their corrections and decisions go with them. Download the results first if you need them.",
    );
    if (!(await confirmed("Remove all documents?", warning, "Remove"))) return;
    await this.store.removeAll();
    lookedUp.clear();
    await this.list.refresh();
    await this.open(null);
  }

  async onKey(event) {
    if (document.querySelector("dialog[open]")) return;
    const step = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const command = (event.ctrlKey || event.metaKey) && !event.shiftKey && !event.altKey && event.key;
    // A box that is being typed in has the browser's own undo.
    const isUndo =
      command === "z" && !this.form?.draft.typing && !event.target.matches("#query *, #reviewer, #question");
    if (!step && command !== "Enter" && !isUndo) return;
    event.preventDefault();
    if (isUndo) return this.form?.undo();
    if (!step) return this.form?.decide("approved");
    const id = await this.list.neighbour(step);
    if (id) await this.open(id);
  }
}
