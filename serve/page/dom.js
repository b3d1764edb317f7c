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

const ICONS = {
  pick: "M2 5V2h3M11 2h3v3M14 11v3h-3M5 14H2v-3M5 8h6",
  confirm: "M3 8.5l3.5 3.5L13 4.5",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 010 7H6",
  remove: "M4 4l8 8M12 4l-8 8",
};

function iconButton(icon, label, onclick, attributes = {}) {
  const picture = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: ICONS[icon] }));
  return html(`button.icon.${icon}`, { title: label, "aria-label": label, onclick, ...attributes }, picture);
}

const NAMES = { iban: "IBAN", document_number: "Number", quantity: "Qty", other: "Other document" };

function caption(name) {
  const words = name.replaceAll("_", " ").replace(/\bid\b/, "ID");
  return Object.hasOwn(NAMES, name) ? NAMES[name] : words.charAt(0).toUpperCase() + words.slice(1);
}

const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
