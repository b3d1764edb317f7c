"use strict";
// Making elements. Strings become text nodes and never markup, so what a document prints stays text.

const byId = (id) => document.getElementById(id);
const present = (children) => children.flat(Infinity).filter(Boolean);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** As in html("p.note.failed", {title: "..."}, "text"). */
function html(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return filled(document.createElement(tag), { class: classes.join(" ") || null, ...attributes }, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces an element's children, and leaves out those that are false or null. */
function refill(element, ...children) {
  element.replaceChildren(...present(children));
}

const section = (title, ...content) => html("section", {}, html("h2", {}, title), content);
const linkButton = (label, onclick, attributes = {}) => html("button.link", { onclick, ...attributes }, label);

const ICONS = {
  pick: "M2 5V2h3M11 2h3v3M14 11v3h-3M5 14H2v-3M5 8h6",
  confirm: "M3 8.5l3.5 3.5L13 4.5",
  absent: "M13.5 8a5.5 5.5 0 11-11 0 5.5 5.5 0 0111 0M4.2 11.8l7.6-7.6",
  restore: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H6",
  remove: "M4 4l8 8M12 4l-8 8",
};

function iconButton(icon, label, onclick, attributes = {}) {
  const picture = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: ICONS[icon] }));
  return html(`button.icon.${icon}`, { title: label, "aria-label": label, onclick, ...attributes }, picture);
}

/** Shows a message for some seconds, in place of the last one. */
function toast(...content) {
  const message = html("p", {}, content);
  refill(byId("toast"), message);
  setTimeout(() => message.remove(), 8000);
}

/** Opens a dialog. Resolves to true if the button called `action` closes it. */
function confirmed(title, content, action) {
  const buttons = [html("button", {}, "Cancel"), html("button.primary", { value: "yes" }, action)];
  const form = html("form", { method: "dialog" }, html("h1", {}, title), content, html("div.buttons", {}, buttons));
  const dialog = document.body.appendChild(html("dialog", {}, form));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

function saveFile(name, blob) {
  // Under its own type, a web page among the documents could run as a page of this server.
  const href = URL.createObjectURL(new Blob([blob], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Guards against the ways in which a click or a key lands on something that the person did not aim at. */
const pointer = {
  waiting: null, // while the button is down, what is to be drawn afterwards

  watch() {
    const release = () => {
      const waiting = this.waiting ?? [];
      this.waiting = null;
      setTimeout(() => waiting.forEach((draw) => draw())); // after the click that follows
    };
    const swallow = (event) => {
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("pointerdown", () => (this.waiting ??= []), true);
    for (const name of ["pointerup", "pointercancel", "keydown"]) addEventListener(name, release, true);
    addEventListener("pointermove", (event) => this.waiting && !event.buttons && release(), true);
    addEventListener("change", (event) => event.target.matches("select") && release(), true);

    // After the first click of two, another row or document lies under the pointer. Only zooming may repeat.
    const isRepeat = ({ detail, target }) => detail > 1 && target.closest("button") && !target.closest("#tools");
    addEventListener("click", (event) => isRepeat(event) && swallow(event), true);
    addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), true);
  },

  /** A click is lost if its target moves or is replaced while the button is down, so drawing waits for that. */
  whenUp(draw) {
    if (this.waiting) this.waiting.push(draw);
    else draw();
  },
};
