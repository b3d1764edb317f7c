"use strict";
// The documents of a destination, which the server reads and writes.

class DestinationStore extends ServerStore {
  pagesAtOnce = 1;
  firstFilter = "flagged";
  promise = "They are kept in the destination, with your decisions.";

  list({ state, ...rest }) {
    const query = new URLSearchParams([...Object.entries(rest), ...statesOf(state).map((each) => ["state", each])]);
    return api.request("GET", `review/documents?${query}`);
  }

  open(id) {
    return api.request("GET", `review/documents/${encodeURIComponent(id)}`);
  }

  save({ id, revision }, correction, state) {
    return api.request("PUT", `review/documents/${id}`, { revision, correction, state, by: reviewerName() });
  }

  async add(file, name) {
    return (await this.extract(file, name)).ids;
  }

  remove({ id }) {
    return api.request("DELETE", `review/documents/${id}`);
  }

  split({ id, revision }, groups) {
    return api.request("POST", `review/documents/${id}/split`, { revision, groups, by: reviewerName() });
  }

  file({ id }) {
    return api.request("GET", `review/documents/${id}/file`);
  }

  /** The server needs a document's words to save a change, and keeps the last ones that it has read. */
  prepare(record) {
    if (record.extracted.pages.length && record.extracted.pages.length <= 6) this.lines(record).catch(() => {});
  }

  post(route, { id }, fields) {
    return api.request("POST", `review/documents/${id}/${route}`, fields);
  }

  export(name) {
    return api.request("GET", `review/downloads/${name}`);
  }
}
