"use strict";
// What a person looks up on a document without changing it: answers to questions, and marked passages.

const lookedUp = new Map(); // by id: {answers, marks}, so that they are still there on coming back

class Lookups {
  constructor(store, viewer, record) {
    Object.assign(this, { store, viewer, record });
    if (!lookedUp.has(record.id)) lookedUp.set(record.id, { answers: [], marks: null });
    this.found = lookedUp.get(record.id);
    this.elements = viewer.pages.length ? [this.marksSection(), store.ask && this.questionsSection()] : [];
  }

  row(label, value) {
    const text = html("textarea", { "aria-label": label, readonly: true, rows: 1 }, shownText(value));
    const element = html("div.row.value", { "data-state": "plain" }, html("span.label", {}, label), text);
    const highlight = new Highlight(this.viewer, element);
    highlight.draw(value.regions, { "data-state": "plain" });
    return highlight;
  }

  /** A result has its marks if it was extracted with --marks. Otherwise they are looked for on request. */
  marksSection() {
    const list = html("div", { id: "marks" });
    const show = (marks) => {
      const rows = marks.map((mark) => this.row(caption(mark.kind ?? "marked"), { ...mark, value: mark.text }).element);
      const sum = this.record.extracted.marked?.sum;
      const note = marks.length ? sum && `The marked amounts come to ${sum}, as extracted.` : "Nothing is marked.";
      refill(list, rows, note && html("p.note", {}, note));
      return true;
    };
    const offer = (failure) => refill(list, failure, linkButton("Find what is marked", find));
    const find = async () => {
      refill(list, html("p.note", {}, "Looking…"));
      try {
        show((this.found.marks = await this.store.marks(this.record)));
      } catch (error) {
        offer(html("p.note.failed", {}, error.message));
      }
    };
    const marks = this.record.extracted.marks ?? this.found.marks;
    if (marks) show(marks);
    else if (this.store.marks) offer();
    else return null;
    return section("Marks", list);
  }

  questionsSection() {
    const attributes = { "aria-label": "Question", placeholder: "What is the room number?", maxlength: 1000 };
    const input = html("input", { id: "question", required: true, ...attributes });
    const answers = html("div", { id: "answers", "aria-live": "polite" });
    const shown = ({ question, answer }) =>
      answer ? this.row(question, answer) : { element: html("p.note", {}, `“${question}”: no answer was found.`) };
    answers.append(...this.found.answers.map((each) => shown(each).element));
    const onsubmit = async (event) => {
      event.preventDefault();
      const question = input.value;
      const waiting = answers.appendChild(html("p.note", {}, "Looking…"));
      input.select();
      try {
        this.found.answers.push({ question, answer: await this.store.ask(this.record, question) });
        if (!waiting.isConnected) return;
        const { element, shapes = [] } = shown(this.found.answers.at(-1));
        waiting.replaceWith(element);
        this.viewer.reveal(shapes[0]);
      } catch (error) {
        waiting.textContent = error.message;
      }
      form.scrollIntoView({ block: "nearest" });
    };
    const form = html("form.bar", { onsubmit }, input, html("button", {}, "Ask"));
    return section("Ask the document", answers, form); // the newest answer stands next to the question's box
  }
}
