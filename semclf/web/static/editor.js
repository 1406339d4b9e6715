// A textarea over a coloured copy of its text, which also has the line numbers and the marks.

import { el, fill } from "./common.js";

const TOKENS = /((?<=^|\s)#.*)|((?<=^\s*(?:- )?|[{,] ?)[\w-]+(?=:(?:\s|$)))|((?<!\w)'[^']*'|"(?:[^"\\]|\\.)*")|([$@][\w-]+)/g;
const KINDS = ["comment", "key", "string", "name"];
const COLOURED = 2000; // characters of a line

export class Editor {
  #marks = new Map();

  constructor(input, copy, changed) {
    Object.assign(this, { input, copy });
    input.oninput = () => {
      this.#draw();
      changed();
    };
    input.onkeydown = (event) => this.#key(event);
  }

  get text() {
    return this.input.value;
  }

  open(text) {
    this.input.value = text;
    this.mark([]);
  }

  /** Sets the text for good, with no undo. The caret stays on its line where that line stays. */
  replace(text) {
    const { selectionStart: at, value: old } = this.input;
    const moved = old.slice(0, at) === text.slice(0, at) ? at : Math.max(0, at + text.length - old.length);
    this.input.value = text;
    this.input.setSelectionRange(moved, moved);
    this.#draw();
  }

  /** Where the caret is in the window. */
  caretBox() {
    const lines = this.text.slice(0, this.input.selectionStart).split("\n"), line = this.copy.children[lines.length - 1];
    const texts = document.createTreeWalker(line, NodeFilter.SHOW_TEXT), range = new Range();
    for (let left = lines.at(-1).length, node; (node = texts.nextNode()); left -= node.length) {
      if (left > node.length) continue;
      range.setStart(node, left);
      range.collapse(true);
      return range.getBoundingClientRect();
    }
    return line.getBoundingClientRect();
  }

  /** Changes only the part that differs, as typing would, so that it can be undone. The focus stays where it is. */
  change(text) {
    const old = this.text, most = Math.min(old.length, text.length);
    let start = 0, kept = 0;
    while (start < most && old[start] === text[start]) start++;
    start = start && old.lastIndexOf("\n", start - 1) + 1;
    while (kept < most - start && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
    const focused = document.activeElement, added = text.slice(start, text.length - kept);
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(start, old.length - kept);
    if (text !== old) document.execCommand(added ? "insertText" : "delete", false, added);
    if (focused !== this.input) this.input.blur(), focused.focus({ preventScroll: true });
    this.#reveal(old.slice(0, start).split("\n").length);
  }

  /** Each mark has a `line` and a `kind`. A fault also has a `column`. Later ones win. */
  mark(marks) {
    this.#marks = new Map(marks.map((mark) => [mark.line, mark]));
    this.#draw();
  }

  goTo({ line, column = 1 }) {
    const lines = this.text.split("\n");
    const at = [...lines.slice(0, line - 1), before(lines[line - 1] ?? "", column)].join("\n").length;
    this.input.focus({ preventScroll: true });
    this.input.setSelectionRange(at, at);
    this.#reveal(line);
  }

  #reveal(line) {
    const pane = this.copy.closest(".pane");
    pane.scrollTop = (this.copy.children[line - 1]?.offsetTop ?? 0) - pane.clientHeight / 2;
  }

  #draw() {
    fill(this.copy, this.text.split("\n").map((text, n) => drawLine(text, this.#marks.get(n + 1))));
  }

  /** Enter keeps the indent. Tab indents, unless it follows Escape. */
  #key(event) {
    const leaving = this.escaped;
    this.escaped = event.key === "Escape";
    if (event.shiftKey || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const { selectionStart: start, selectionEnd: end } = this.input;
    const line = this.text.slice(0, start).split("\n").at(-1);
    const indent = line.match(/^ *(- (?!\{))?/)[0].replace("-", " ");
    const typed = { Enter: `\n${indent}`, Tab: !leaving && start === end && "  " }[event.key];
    if (!typed) return;
    event.preventDefault();
    document.execCommand("insertText", false, typed);
  }
}

const before = (text, column) => [...text].slice(0, column - 1).join("");

function drawLine(text, mark) {
  if (!mark?.column) return el(`div.line.${mark?.kind ?? ""}`, coloured(text));
  const head = before(text, mark.column);
  const [, word, tail] = text.slice(head.length).match(/^(["']?[$@\w-]+["']?|.?)(.*)/su);
  return el(`div.line.${mark.kind}`, coloured(head), el("u", word), coloured(tail));
}

function coloured(text) {
  const parts = [];
  let at = 0;
  for (const match of text.slice(0, COLOURED).matchAll(TOKENS)) {
    parts.push(text.slice(at, match.index), el(`span.${KINDS[match.slice(1).findIndex(Boolean)]}`, match[0]));
    at = match.index + match[0].length;
  }
  return [...parts, text.slice(at)];
}
