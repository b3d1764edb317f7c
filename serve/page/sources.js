"use strict";
// Where a document's result, words and pictures come from: the server, or the folder that holds the page.
// Both kinds have `name`, `file`, `summary`, `result()`, `lines()` and `image(page)`. Only an upload has `ask`
// and `marks`.

/** Calls `make` once for each argument, and again after a failure. */
function remembered(make) {
  const made = new Map();
  return (key) => {
    if (!made.has(key)) made.set(key, make(key).catch((error) => (made.delete(key), Promise.reject(error))));
    return made.get(key);
  };
}

const server = {
  PATIENCE: 30, // answers of 503 in a row
  key: "",

  async post(route, file, fields = {}) {
    const body = new FormData();
    body.append("file", file);
    for (const [name, value] of Object.entries(fields)) body.append(name, value);
    for (let refused = 0; ; ) {
      const headers = this.key ? { Authorization: `Bearer ${this.key}` } : {};
      const response = await fetch(`v1/${route}`, { method: "POST", body, headers }).catch(() => {
        throw new Error("The server does not answer, or the file has moved.");
      });
      if (response.status === 401 && (await this.askKey())) continue;
      if (response.status === 503 && ++refused < this.PATIENCE) {
        await new Promise((resume) => setTimeout(resume, 1000 * (response.headers.get("Retry-After") ?? 2)));
        continue;
      }
      const answer = await response.json().catch(() => ({}));
      if (response.ok) return answer;
      throw new Error(answer.error?.message ?? `The server answered ${response.status}.`);
    }
  },

  askKey() {
    const dialog = byId("key"), form = dialog.querySelector("form");
    this.asking ??= new Promise((resolve) => {
      dialog.returnValue = "";
      dialog.onclose = () => {
        this.key = form.elements.key.value.replace(/[^ -~]/g, "").trim(); // a header holds nothing else
        this.asking = null;
        form.reset();
        resolve(dialog.returnValue === "ok");
      };
      dialog.showModal();
    });
    return this.asking;
  },
};

function uploaded(file) {
  const AT_ONCE = 8; // pages in an answer of /v1/pages
  const pictures = remembered((first) => server.post("pages", file, { first }));
  return {
    name: file.name,
    file: file.name,
    result: remembered(async () => {
      if (file.size > setup.maxBytes) throw new Error(`The file is past this server's ${setup.maxBytes / 1e6} MB.`);
      return server.post("extract", file);
    }),
    lines: remembered(async () => (await server.post("read", file)).lines),
    image: async (page) => (await pictures(page - ((page - 1) % AT_ONCE))).images[(page - 1) % AT_ONCE],
    marks: remembered(async () => (await server.post("marks", file)).marks),
    ask: async (question) => (await server.post("ask", file, { question })).answer,
  };
}

const awaited = new Map();

/** What each script in pages/ calls. */
function arrived(content) {
  awaited.get(content.number)(content);
}

function stored(entry) {
  const content = remembered(
    () =>
      new Promise((resolve, reject) => {
        awaited.set(entry.number, resolve);
        const src = `pages/${entry.number}.js`;
        document.head.append(html("script", { src, onerror: () => reject(new Error(`${src} is missing.`)) }));
      }),
  );
  const part = (choose) => async (page) => {
    const found = await content(), chosen = choose(found, page);
    if (!chosen) throw new Error(found.result.error?.message ?? found.notice);
    return chosen;
  };
  return {
    ...entry,
    result: part(({ result }) => result.status === "ok" && result),
    lines: part(({ lines, notice }) => !notice && lines),
    image: part(({ images }, page) => images[page - 1]),
  };
}
