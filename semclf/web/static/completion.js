// Offers the names that fit at the editor's caret. Arrows choose one, and Tab or Enter takes it.

import { el, fill } from "./common.js";

export class Completion {
  #options = [];
  #chosen = 0;
  #asked = 0;

  /** `complete(offset)` gives `{typed, options}`: what has been typed of a name, and the names that fit. */
  constructor(editor, complete) {
    Object.assign(this, { editor, complete });
    this.list = document.body.appendChild(el("ul.completions", { hidden: true, role: "listbox" }));
    const { input } = editor;
    input.addEventListener("input", (event) => (/^[\w@$/'" -]$/.test(event.data ?? "") ? this.#offer() : this.#close()));
    input.addEventListener("keydown", (event) => this.#key(event), { capture: true });
    for (const name of ["blur", "click"]) input.addEventListener(name, () => this.#close());
  }

  async #offer() {
    this.#close();
    const asked = this.#asked, { input, text } = this.editor;
    await new Promise((resume) => setTimeout(resume, 80));
    if (asked !== this.#asked) return;
    const answer = await this.complete([...text.slice(0, input.selectionStart)].length).catch(() => null);
    if (asked !== this.#asked || !answer?.options.length) return;
    [this.typed, this.#options, this.#chosen] = [answer.typed, answer.options, 0];
    this.#draw();
  }

  #close() {
    this.#asked++;
    this.list.hidden = true;
  }

  #draw() {
    const row = ({ text, about }, n) => {
      const onmousedown = (event) => (event.preventDefault(), this.#take(n));
      return el("li", { role: "option", ariaSelected: n === this.#chosen, onmousedown }, el("code", text), el("small", about));
    };
    fill(this.list, this.#options.map(row)).hidden = false;
    const { left, top, bottom } = this.editor.caretBox(), { offsetWidth, offsetHeight } = this.list;
    this.list.style.left = `${Math.max(4, Math.min(left, innerWidth - offsetWidth - 4))}px`;
    this.list.style.top = `${bottom + offsetHeight < innerHeight ? bottom + 2 : top - offsetHeight - 2}px`;
    this.list.children[this.#chosen].scrollIntoView({ block: "nearest" });
  }

  #take(n) {
    const { input } = this.editor;
    input.setSelectionRange(input.selectionStart - this.typed.length, input.selectionStart);
    document.execCommand("insertText", false, this.#options[n].text);
    this.#close();
  }

  #key(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === " " && event.ctrlKey) this.#offer();
    else if (this.list.hidden) return void this.#asked++;
    else if (step) (this.#chosen = (this.#chosen + step + this.#options.length) % this.#options.length), this.#draw();
    else if (event.key === "Enter" || event.key === "Tab") this.#take(this.#chosen);
    else if (event.key === "Escape") this.#close();
    else return this.#close();
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
