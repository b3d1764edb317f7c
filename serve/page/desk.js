"use strict";
// The pile of documents, the one that is open, and the page's own controls.

const LANES = 2; // uploads at a time
const papers = [], waiting = [];
let setup, current, ledger, busyLanes = 0;

/** A document's state, and the words for it. */
function standing({ summary, error, corrections }) {
  if (error || summary?.status === "failed") return ["failed", "Cannot be read"];
  if (!summary) return ["waiting", "Reading…"];
  if (corrections.approved) return ["approved", "Approved"];
  return summary.needs_review ? ["doubtful", "Needs review"] : ["clean", "No review needed"];
}

function summarise(paper, summary) {
  paper.summary = summary;
  // Two copies of a document share their corrections, or each would overwrite the other's.
  const twin = !setup.documents && papers.find((other) => other.corrections && other.summary.sha256 === summary.sha256);
  paper.corrections ??= twin ? twin.corrections : new Corrections(summary.sha256);
}

function list(paper) {
  const field = (name) => {
    const correction = paper.corrections?.values[name];
    return correction && !correction.confirmed ? correction.text : paper.summary?.fields[name]?.value;
  };
  const [state, verdict] = standing(paper), name = paper.name.split("/").at(-1);
  paper.button.replaceChildren(
    html("strong", {}, field("vendor_name") || name),
    html("span.amount", {}, field("total")),
    html("small", {}, field("vendor_name") ? name : verdict),
    html("span.dot", { "data-state": state, role: "img", "aria-label": verdict, title: verdict }),
  );
  paper.button.setAttribute("aria-current", paper === current);
}

function count() {
  const states = papers.map((paper) => standing(paper)[0]);
  const words = { waiting: "being read", doubtful: "to review", approved: "approved", failed: "unreadable" };
  const counts = Object.keys(words).map((state) => [states.filter((each) => each === state).length, words[state]]);
  const parts = counts.filter(([number]) => number).map((pair) => pair.join(" "));
  byId("progress").textContent = papers.length > 1 ? [plural(papers.length, "document"), ...parts].join(" · ") : (current?.name ?? "");
  const labelled = papers.filter((paper) => paper.corrections?.any).length;
  byId("labelled").textContent = labelled ? ` (${labelled})` : "";
  byId("download").disabled = !labelled;
  document.body.classList.toggle("empty", !papers.length);
  document.body.classList.toggle("several", papers.length > 1);
}

function add(sources) {
  for (const paper of sources) {
    paper.button = byId("documents").appendChild(html("button", { title: paper.name, onclick: () => openPaper(paper) }));
    if (paper.summary) summarise(paper, paper.summary);
    else waiting.push(paper);
    papers.push(paper);
    list(paper);
  }
  count();
  if (sources.length) openPaper(sources[0]);
  while (busyLanes < LANES && waiting.length) workOff();
}

async function workOff() {
  busyLanes++;
  while (waiting.length) await load(waiting.shift());
  busyLanes--;
}

async function load(paper) {
  try {
    const result = await paper.result();
    paper.error = null;
    summarise(paper, result);
    return result;
  } catch (error) {
    paper.error = error.message;
  } finally {
    list(paper);
    count();
  }
}

async function openPaper(paper, focus = false) {
  const before = current, say = (...content) => byId("ledger").replaceChildren(html("div.message", { role: "status" }, content));
  ledger?.close();
  [current, ledger] = [paper, null];
  for (const each of present([before, paper])) list(each);
  paper.button.scrollIntoView({ block: "nearest", inline: "nearest" });
  say(html("h1", {}, paper.name), html("p", {}, "Reading…"));
  const result = await load(paper);
  if (current !== paper || ledger) return;
  if (!result) {
    const again = paper.ask && html("button", { onclick: () => openPaper(paper) }, "Try again");
    return say(html("h1", {}, paper.name), html("p.note.failed", {}, paper.error), again);
  }
  ledger = new Ledger(paper, result, openNext);
  if (focus) (byId("ledger").querySelector("[data-state=doubtful] [data-key]") ?? ledger.approve).focus();
}

function openNext() {
  const index = papers.indexOf(current), onward = [...papers.slice(index + 1), ...papers.slice(0, index)];
  const next = ["doubtful", "clean"].map((state) => onward.find((paper) => standing(paper)[0] === state)).find(Boolean);
  if (next) openPaper(next, true);
}

async function download() {
  // Each spelling of a file once: a document that was dropped twice would list its items twice.
  const labelled = new Map(papers.filter((p) => p.corrections?.any).map((p) => [`${p.summary.sha256} ${p.file}`, p]));
  const rows = await Promise.all([...labelled.values()].map(async (p) => p.corrections.rows(p.file, await p.result())));
  const href = URL.createObjectURL(new Blob([labelsCsv(rows.flat())], { type: "text/csv" }));
  html("a", { href, download: "labels.csv" }).click();
  Corrections.unsaved = false;
}

function takeFiles() {
  const input = byId("files"), dragging = (on) => document.body.classList.toggle("dragging", on);
  byId("open").onclick = byId("drop").onclick = () => input.click();
  input.onchange = () => {
    add([...input.files].map(uploaded));
    input.value = "";
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    dragging(true);
  });
  addEventListener("dragleave", (event) => event.relatedTarget || dragging(false));
  addEventListener("drop", (event) => {
    dragging(false);
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    add([...event.dataTransfer.files].map(uploaded));
  });
}

/** What setup.js calls. It lists `documents` in a page that `seetell review` wrote. */
function start(given) {
  setup = given;
  document.body.classList.add(setup.documents ? "is-static" : "is-live");
  Corrections.onchange = () => (list(current), count());
  byId("download").onclick = download;
  byId("smaller").onclick = () => ledger?.viewer.arrange({ zoom: ledger.viewer.zoom / 1.3 });
  byId("larger").onclick = () => ledger?.viewer.arrange({ zoom: ledger.viewer.zoom * 1.3 });
  byId("turn").onclick = () => ledger?.viewer.arrange({ turns: ledger.viewer.turns + 1 });
  addEventListener("keydown", (event) => {
    const step = event.altKey && { ArrowDown: 1, ArrowUp: -1 }[event.key], next = papers[papers.indexOf(current) + step];
    if (step && next) (document.activeElement.blur(), openPaper(next, true));
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) ledger?.toggleApproval();
    else return;
    event.preventDefault();
  });
  addEventListener("beforeunload", (event) => Corrections.unsaved && event.preventDefault());
  if (setup.documents) add(setup.documents.map(stored));
  else takeFiles();
}
