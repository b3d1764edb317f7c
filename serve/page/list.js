"use strict";
// The list of documents. The store filters, searches and sorts, so that only the lines in sight are ever here.

const LINES_AT_ONCE = 100;
const SEARCH_DELAY = 150; // ms after the last key

class DocumentList {
  constructor(store, onOpen) {
    Object.assign(this, { store, onOpen, entries: [], counts: {}, current: null, limit: LINES_AT_ONCE });
    this.controls = byId("query").elements;
    this.controls.state.append(...[...Object.keys(STATES), "all"].map((value) => html("option", { value })));
    const query = { state: store.firstFilter, search: "", sort: "source", ...inTab.get("query") };
    for (const [name, value] of Object.entries(query)) this.controls[name].value = value;
    byId("query").onsubmit = (event) => event.preventDefault();
    byId("query").oninput = ({ target }) => {
      clearTimeout(this.timer);
      this.limit = LINES_AT_ONCE;
      this.timer = setTimeout(() => this.refresh(), target.name === "search" ? SEARCH_DELAY : 0);
    };
  }

  /** Whether the store has no documents at all. */
  get isEmpty() {
    return !this.controls.search.value && !Object.values(this.counts).some(Boolean);
  }

  get query() {
    return Object.fromEntries(new FormData(byId("query")));
  }

  async refresh() {
    inTab.set("query", this.query);
    await (this.latest = this.store.list({ ...this.query, limit: this.limit }));
    const { rows, total, counts } = await this.latest; // the answer to an earlier query may come last
    Object.assign(this, { entries: rows, matched: total, counts });
    pointer.whenUp(() => this.draw());
  }

  draw() {
    const count = (states) => states.reduce((sum, state) => sum + (this.counts[state] ?? 0), 0);
    for (const option of this.controls.state.options) {
      const text = `${STATES[option.value] ?? "All"} (${count(statesOf(option.value)).toLocaleString("en")})`;
      if (option.textContent !== text) option.textContent = text;
    }
    const box = byId("documents");
    const focused = box.contains(document.activeElement) && document.activeElement.dataset.id;
    const rest = this.matched - this.entries.length;
    refill(
      box,
      this.entries.map((entry) => this.line(entry)),
      rest > 0 && linkButton(`Show more of the other ${rest.toLocaleString("en")}`, () => this.showMore()),
      !this.isEmpty && !this.matched && html("p", {}, "No document matches."),
    );
    [...box.children].find(({ dataset }) => dataset.id === focused)?.focus();
  }

  line(entry) {
    const { id, source, state, vendor_name: vendor, total, date, reason } = entry;
    const why = entry.duplicate_of
      ? `Duplicate of ${shortName({ source: entry.duplicate_of })}`
      : UNDECIDED.includes(state) && reason;
    return html(
      "button.entry",
      { title: source, "data-id": id, "aria-current": id === this.current && "true", onclick: () => this.onOpen(id) },
      html("strong", {}, vendor || shortName(entry)),
      html("span.amount", {}, total),
      html("small", {}, present([date, vendor && shortName(entry)]).join(" · ")),
      html("span.dot", { "data-state": state, role: "img", "aria-label": STATES[state] }),
      why && html("small.why", {}, why),
    );
  }

  showMore() {
    this.limit += LINES_AT_ONCE;
    return this.refresh();
  }

  select(id) {
    this.current = id;
    this.draw();
    byId("documents").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** Takes away a filter and a search that would hide new documents. */
  showAll() {
    this.controls.state.value = "all";
    this.controls.search.value = "";
    return this.refresh();
  }

  /** The id of the line `step` below the open one. */
  async neighbour(step) {
    const index = this.entries.findIndex(({ id }) => id === this.current) + step;
    if (index === this.entries.length && index < this.matched) await this.showMore();
    return this.entries[index]?.id;
  }

  /** The id to open after the open document is decided: the next that needs review, from the top if need be. */
  async nextToReview() {
    const passed = this.entries.slice(0, this.entries.findIndex(({ id }) => id === this.current) + 1);
    const above = new Set(passed.map(({ id }) => id));
    await this.refresh();
    const isWaiting = ({ state, id }) => UNDECIDED.includes(state) && id !== this.current;
    const below = this.entries.find((entry) => isWaiting(entry) && !above.has(entry.id));
    if (below) return below.id;
    const { rows } = await this.store.list({ ...this.query, state: "flagged", limit: 2 });
    return rows.find(isWaiting)?.id;
  }
}
