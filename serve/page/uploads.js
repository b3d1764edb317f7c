"use strict";
// Files on their way to the server: chosen, or dropped singly or as folders.

const UPLOADS_AT_ONCE = 2;
const FORM_OVERHEAD = 4096; // bytes that a request has beyond its file

class Uploads {
  /** `onAdded(ids, isFirst)` is called for each file. The first of those that were added together is marked. */
  constructor(store, onAdded, onChange) {
    Object.assign(this, { store, onAdded, onChange, waiting: [], failed: [], running: 0, skipped: 0 });
    const input = byId("files");
    const showTarget = (isDragging) => document.body.classList.toggle("dragging", isDragging);
    input.accept = setup.suffixes.join(",");
    byId("add").onclick = byId("drop").onclick = () => input.click();
    input.onchange = () => {
      this.add([...input.files].map((file) => ({ file, name: file.name })));
      input.value = "";
    };
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      showTarget(true);
    });
    addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
    addEventListener("drop", async (event) => {
      showTarget(false);
      const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
      if (!items.length) return;
      event.preventDefault();
      this.add((await Promise.all(items.map((item) => this.dropped(item)))).flat());
    });
  }

  get left() {
    return this.waiting.length + this.running;
  }

  dropped(item) {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? this.filesIn(entry) : [{ file, name: file.name }];
  }

  /** The documents in a folder and below it, each named by its path from the folder. */
  async filesIn(folder) {
    const promised = (call) => new Promise(call);
    const [reader, entries, found] = [folder.createReader(), [], []];
    for (let batch; (batch = await promised(reader.readEntries.bind(reader))).length;) entries.push(...batch);
    for (const entry of entries.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }))) {
      if (entry.name.startsWith(".")) continue;
      const suffix = entry.name.match(/\.\w+$/)?.[0].toLowerCase();
      if (entry.isDirectory) found.push(...(await this.filesIn(entry)));
      else if (suffix && !setup.suffixes.includes(suffix)) this.skipped++;
      else found.push({ file: await promised(entry.file.bind(entry)), name: entry.fullPath.slice(1) });
    }
    return found;
  }

  add(uploads) {
    const group = { isOpened: false };
    this.waiting.push(...uploads.map((upload) => ({ ...upload, group })));
    while (this.running < UPLOADS_AT_ONCE && this.waiting.length) this.work();
    this.draw();
  }

  async work() {
    this.running++;
    for (let upload; (upload = this.waiting.shift()); this.draw()) {
      try {
        const ids = await this.store.add(await this.read(upload.file), upload.name);
        const isFirst = !upload.group.isOpened;
        upload.group.isOpened = true;
        await this.onAdded(ids, isFirst);
      } catch (error) {
        this.failed.push({ ...upload, message: error.message });
      }
    }
    this.running--;
    this.draw();
  }

  /** A copy in memory. Sending a file that has moved, or is too large, would fail just as a cut network does. */
  async read(file) {
    if (file.size > setup.maxBytes - FORM_OVERHEAD) {
      throw new Error(`It is larger than the ${setup.maxBytes / 1e6} MB that this server takes.`);
    }
    try {
      return new Blob([await file.arrayBuffer()]);
    } catch {
      throw new Error("It has been moved or changed since it was chosen.");
    }
  }

  draw() {
    const dismiss = () => {
      [this.failed, this.skipped] = [[], 0];
      this.draw();
    };
    refill(
      byId("uploads"),
      this.left > 0 && html("p.reading", {}, `Reading ${plural(this.left, "file")}…`),
      this.failed.map(({ name, message }) => html("p.note.failed", {}, `${name} was not added. ${message}`)),
      this.skipped > 0 && html("p.note", {}, `Left out ${plural(this.skipped, "file")} of other kinds.`),
      this.failed.length > 0 && linkButton("Try again", () => this.add(this.failed.splice(0))),
      this.failed.length + this.skipped > 0 && linkButton("Dismiss", dismiss),
    );
    this.onChange();
  }
}
