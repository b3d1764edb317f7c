"use strict";
// The parts of the form that say how a document stands. They hold no input, and are drawn anew on each change.

const SPLIT_REASONS = ["split_certain", "one_invoice"];

function headline({ record, extracted }, text) {
  const state = stateOf(record);
  const { vendor } = record.result;
  const listed =
    vendor?.id && `Vendor ${vendor.id} in your list${vendor.name === text("vendor_name") ? "" : `: ${vendor.name}`}`;
  return [
    html(
      "div",
      {},
      html("h1", {}, text("vendor_name") || shortName(extracted)),
      html("p", { title: extracted.source }, shortName(extracted)),
      listed && html("p", {}, listed),
    ),
    html(
      "div.sum",
      {},
      html("strong", {}, html("small", {}, text("currency")), text("total") || "–"),
      html("span.badge", { "data-state": state }, STATES[state]),
    ),
  ];
}

/** Why the document is flagged, or who decided it. A reason that stands beside its value is not repeated. */
function verdictNotes(form) {
  const { draft } = form;
  const { duplicate_of } = draft.record;
  const duplicate = duplicate_of && html("p.note", {}, `Exports mark it as a duplicate of ${duplicate_of}.`);
  return [stateNotes(form), stateOf(draft.record) !== "rejected" && duplicate];
}

function stateNotes(form) {
  const { draft } = form;
  const { review, review_reasons, checks, confidence } = draft.record.result;
  const reasons = review_reasons.filter(({ code }) => code !== "unapproved");
  if (review) {
    const when = new Date(review.at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    const failed = review.state === "approved" ? checks.filter((check) => !check.passed) : [];
    return [
      html("h2", {}, STATES[review.state]),
      html("p", {}, review.by ? `By ${review.by} on ${when}.` : `On ${when}.`),
      failed.map(({ detail }) => html("p.note.failed", {}, detail)),
    ];
  }
  if (stateOf(draft.record) === "passed") {
    const chance = confidence !== null && ` Its confidence is ${Math.floor(100 * confidence)}%.`;
    return [html("h2", {}, STATES.passed), html("p", {}, "Nothing is in doubt.", chance)];
  }
  const isShown = (field) => form.firstRows.some(({ key }) => key === field);
  const remedy = ({ code, field }) => {
    if (SPLIT_REASONS.includes(code)) return form.splitButton();
    const key = code === "not_payable" ? "type" : field;
    return key && linkButton(key === "type" ? "Change the type" : "Show", () => form.reveal(key));
  };
  const note = (reason) => html("p.note.failed", {}, reason.message, " ", remedy(reason));
  return [
    html("h2", {}, reasons.length ? "Check first" : "Ready to approve"),
    reasons.filter(({ field }) => !isShown(field)).map(note),
    !reasons.length && html("p", {}, "Your changes count once you approve the document."),
    form.store.checksLater &&
      isChanged(draft.correction) &&
      html("p", {}, "Your changes are checked when they are handed back."),
    draft.record.result.status === "failed" && html("p", {}, "Key its values in below, or reject it."),
  ];
}

function conflictNotes(draft) {
  const { conflict, record } = draft;
  if (!conflict) return [];
  const { review } = record.result;
  const theirs = (key) => {
    if (key === "type" || TABLES.includes(key))
      return `You both changed the ${TABLE_KINDS[key]?.title.toLowerCase() ?? key}.`;
    return `${schemaOf(key).caption} was set to ${shownText(valueAt(record.result, key)) || "not printed"}.`;
  };
  const choices = [
    html("button", { onclick: () => draft.settleConflict(false) }, "Drop my changes"),
    html("button", { onclick: () => draft.settleConflict(true) }, "Save my changes"),
  ];
  return [
    html(
      "strong",
      {},
      `This document was ${review?.state ?? "changed"} ${review?.by ? `by ${review.by}` : "elsewhere"} meanwhile.`,
    ),
    html("p", {}, conflict.clashes.map(theirs).join(" ")),
    conflict.isHeld
      ? [html("p", {}, "Your changes are shown on top, and are not saved yet."), html("div.buttons", {}, choices)]
      : html("p", {}, "It is shown with everybody's changes. Look it over again."),
  ];
}

/** While a change is unsaved, the checks and the posting are still those of the old figures, and are not shown. */
function passedChecks({ record, isUnsaved }) {
  const passed = isUnsaved ? [] : record.result.checks.filter((check) => check.passed);
  const notes = passed.map(({ detail }) => html("p.note.passed", {}, detail));
  return notes.length > 0 && section("Checks passed", notes);
}

function postingLine({ record, isUnsaved }) {
  const { posting, type, review } = record.result;
  const figure = (label, text) => html("span", {}, html("small", {}, label), html("b", {}, text ?? "–"));
  if (type === "other" || review?.state === "rejected") return html("small", {}, "Nothing goes into the books.");
  const { net, tax, gross, currency, due_date } = (!isUnsaved && posting) || {};
  const figures = { Net: net, Tax: tax, Gross: gross, Currency: currency, Due: due_date };
  return Object.entries(figures).map((pair) => figure(...pair));
}

function saveStatus(form) {
  const { refusal, isUnsaved, conflict, record } = form.draft;
  const failure = (...content) => html("span.problem", { role: "alert" }, content);
  const field = refusal?.problems?.[0]?.field;
  if (field)
    return failure(
      isUnsaved ? "Not saved. " : "Not approved. ",
      linkButton("Why?", () => form.reveal(field)),
    );
  if (refusal) return failure(`Not saved. ${refusal.message}`);
  if (isUnsaved) return conflict?.isHeld ? failure("Not saved") : "Saving…";
  if (isChanged(record.correction) || record.result.review) return "Saved";
  const key = (name, meaning) => html("span", {}, html("kbd", {}, name), meaning);
  return html("small.keys", {}, key("Enter", "confirm"), key("F2", "pick on page"));
}
