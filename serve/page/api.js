"use strict";
// Requests to the server. They wait out a missing key, a cut network and a full queue, so callers see only answers.

/** An answer that says no. `problems` lists the values of a correction that cannot be taken. */
class Refusal extends Error {
  constructor(code, message, problems = []) {
    super(message);
    Object.assign(this, { code, problems });
  }
}

const api = {
  PASSING: [408, 502, 503, 504], // statuses after which the same request may succeed
  LONGEST_PAUSE: 8000, // ms between attempts
  key: inTab.get("key") ?? "",
  delayed: new Map(), // for each request that is being tried again, why

  /** `body` is a FormData, or is sent as JSON. */
  async request(method, path, body) {
    const isJson = body && !(body instanceof FormData);
    const token = Symbol();
    try {
      for (let attempt = 0; ; attempt++) {
        const key = this.key;
        const headers = new Headers(key ? { Authorization: `Bearer ${key}` } : {});
        if (isJson) headers.set("Content-Type", "application/json");
        const answer = await this.attempt(`v1/${path}`, {
          method,
          headers,
          body: isJson ? JSON.stringify(body) : body,
        });
        if (answer?.ok) return answer.content;
        const { error, problems } = answer?.content ?? {};
        if (answer?.status === 401) {
          if (key === this.key) await this.askKey(); // else it was typed while this request was under way
        } else if (!answer || this.PASSING.includes(answer.status)) {
          this.explain(
            token,
            answer
              ? error?.code === "storage"
                ? error.message
                : "The server is busy."
              : "The server does not answer.",
          );
          await pause(Math.min(500 * 2 ** attempt, this.LONGEST_PAUSE));
        } else {
          throw new Refusal(error?.code, error?.message ?? "The server failed. Try again.", problems);
        }
      }
    } finally {
      this.explain(token, null);
    }
  },

  /** The answer with its content, as JSON or a Blob, or null if the connection broke. */
  async attempt(address, options) {
    try {
      const response = await fetch(address, options);
      const isJson = response.headers.get("Content-Type") === "application/json";
      return { ok: response.ok, status: response.status, content: await (isJson ? response.json() : response.blob()) };
    } catch {
      return null;
    }
  },

  explain(token, cause) {
    if (cause) this.delayed.set(token, cause);
    else this.delayed.delete(token);
    const [first] = this.delayed.values();
    byId("connection").hidden = !first;
    byId("connection").textContent = first ? `${first} The page keeps trying.` : "";
  },

  askKey() {
    const dialog = byId("key");
    const { key, reviewer } = dialog.querySelector("form").elements;
    this.asking ??= new Promise((resolve) => {
      dialog.querySelector(".failed").hidden = !this.key;
      reviewer.value = byId("reviewer").value;
      reviewer.required = setup.hasDestination;
      dialog.onclose = () => {
        this.key = key.value.replace(/[^ -~]/g, "").trim(); // a header holds nothing else
        inTab.set("key", this.key);
        setReviewer(reviewer.value);
        key.value = "";
        this.asking = null;
        resolve();
      };
      dialog.showModal();
      key.focus();
    });
    return this.asking;
  },
};

function setReviewer(name) {
  byId("reviewer").value = name.trim();
  inBrowser.set("reviewer", name.trim());
}

const reviewerName = () => byId("reviewer").value.trim() || null;

function formData(fields) {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.append(name, value);
  return form;
}
