// Opens and saves rule files. Edits from elsewhere are merged in, and unsaved text is kept as a draft.

import { $, ask, el, fill, say } from "./common.js";

const WATCH = 1500; // milliseconds between looks at the disk

/** `text` is the editor's. `base` is the text on disk that it grew from, and `version` names that text. */
export class Files {
  #open = new Map();
  #saving = false;
  #wanted;
  current;

  /** `changed()` is called when the editor shows another file, or the file on disk is another. */
  constructor(known, editor, changed) {
    Object.assign(this, { known, editor, changed });
    fill($("file"), Object.keys(known).map((name) => new Option(name, name)));
    $("save").onclick = () => this.#save().catch(complain);
    $("download").onclick = () => this.#download();
    setInterval(() => document.hidden || !this.current || this.#follow().catch(() => {}), WATCH);
  }

  /** Gives false if the file cannot be opened, and then leaves everything as it was. */
  async open(name) {
    this.#wanted = name;
    const file = this.#open.get(name) ?? (await this.#load(name).catch(complain));
    if (this.#wanted !== name) return true;
    if (file && file !== this.current) {
      this.#open.set(name, (this.current = file));
      this.editor.open(file.text);
      this.#drawConflicts([]);
      this.#draw();
      this.changed();
    }
    $("file").value = this.current?.name ?? "";
    return Boolean(file);
  }

  edited() {
    this.current.text = this.editor.text;
    this.#draw();
  }

  async #load(name) {
    const { text, version } = await ask("GET", `/file?name=${encodeURIComponent(name)}`);
    const draft = drafts.read(this.known[name].path), file = { name, text, base: text, version, ...draft };
    const discard = () => (say(), this.current === file && this.editor.change(file.base));
    say(draft && "Your unsaved text is back.", "", el("button", { onclick: discard }, "Discard it"));
    return file;
  }

  #draw() {
    const file = this.current, { writable, path } = this.known[file.name], edited = file.text !== file.base;
    drafts.write(path, edited && { text: file.text, base: file.base, version: file.version });
    $("save").hidden = !writable;
    $("save").disabled = !edited;
    fill($("state"), !writable ? "In the library: download your changes" : edited ? "Not saved" : "Saved");
  }

  /** Brings in what has changed on disk. `prefer` settles the places that both sides changed. */
  async #follow(prefer) {
    const file = this.current, { name, text, base, version } = file;
    if (this.#saving) return;
    const merge = await ask("POST", "/merge", { file: name, text, base, version, prefer });
    const overtaken = this.#saving || this.current !== file || file.text !== text || file.version !== version;
    if (overtaken) return;
    this.#drawConflicts(merge.conflicts);
    if (merge.disk.version === version || merge.conflicts.length) return;
    this.#take(file, merge.text, merge.disk);
    if (merge.text !== text) say(text === base ? "The file changed on disk, and is shown as it is now." : "Changes on disk were merged with yours.");
  }

  async #save() {
    const file = this.current, { name, text, base, version } = file;
    if (this.#saving || text === base) return;
    this.#saving = true;
    try {
      const disk = await ask("PUT", "/file", { file: name, text, base, version });
      // Text typed meanwhile grew from what was sent, and the next look at the disk merges it.
      if (file.text === text) this.#take(file, disk.text, disk);
      else this.#take(file, file.text, disk.text === text ? disk : { text, version: "" });
      say(disk.text !== text && "Saved, together with the changes that were made on disk.");
    } finally {
      this.#saving = false;
      await this.#follow();
    }
  }

  /** Undo must not reach back past a merge: it would erase the other edit unseen. */
  #take(file, text, disk) {
    Object.assign(file, { text, base: disk.text, version: disk.version });
    if (file !== this.current) return drafts.write(this.known[file.name].path, text !== disk.text && file);
    if (text !== this.editor.text) this.editor.replace(text);
    this.#draw();
    this.changed();
  }

  #drawConflicts(conflicts) {
    const shown = JSON.stringify(conflicts);
    if (shown === this.shownConflicts) return;
    this.shownConflicts = shown;
    const side = (title, text) => el("div", el("small", title), el("pre", text || "(nothing)"));
    const settle = (prefer, title) => el("button", { onclick: () => (say(), this.#follow(prefer).catch(complain)) }, title);
    fill($("conflicts"), conflicts.length > 0 && [
      el("p", el("b", "The file changed on disk in the same place as your edit."), " Other changes are kept either way."),
      conflicts.map(({ line, mine, disk }) => el("div.sides", side(`Yours, at line ${line}`, mine), side("On disk", disk))),
      el("p", settle("mine", "Keep mine"), settle("disk", "Take the disk’s"), settle("both", "Keep both")),
    ]);
  }

  #download() {
    const href = URL.createObjectURL(new Blob([this.current.text]));
    el("a", { href, download: this.current.name.split("/").at(-1) }).click();
    URL.revokeObjectURL(href);
  }
}

const complain = (error) => say(error.message, "bad");

/** A tab has its own draft. A new tab starts from the one that was last typed in any. */
const drafts = {
  read: (path) => JSON.parse(sessionStorage.getItem(`draft ${path}`) ?? localStorage.getItem(`draft ${path}`)) || null,
  write(path, draft) {
    const key = `draft ${path}`, own = sessionStorage.getItem(key);
    sessionStorage.setItem(key, JSON.stringify(draft));
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else if (own === null || own === localStorage.getItem(key)) localStorage.removeItem(key);
  },
};
