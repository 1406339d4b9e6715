// The workbench's note: which one it is, its text while it is edited, its patient's other notes, and its views.

import { $, ask, choice, count, el, fill, message, say, showTab, table } from "./common.js";
import { go } from "./address.js";
import { detailsOf, drawNote, legend } from "./note.js";

export class Reader {
  note = { text: "" };
  position = null; // in the corpus; null for a note that was typed or edited
  companions = []; // the other notes of an example's patient
  sought; // the position and offset of a list's hit, which the note opens at
  #browsed = 0;

  /** `changed()` is called when the note is another, or its text is. */
  constructor(size, changed) {
    Object.assign(this, { size, changed });
    const step = (by) => go({ note: Math.min(Math.max(this.#browsed + (this.position === null ? 0 : by), 0), size - 1) });
    $("previous").onclick = () => step(-1);
    $("next").onclick = () => step(1);
    $("note-id").onchange = () => this.#find($("note-id").value);
    $("text").oninput = $("date").oninput = () => this.#edited();
    $("edit").onclick = () => this.#setEditing($("writing").hidden);
    $("new").onclick = () => this.write("");
    document.onpaste = (event) => {
      if (event.target.matches?.("input, textarea")) return;
      event.preventDefault();
      this.write(event.clipboardData.getData("text"));
    };
    fill($("legend"), legend(), el("span.evidence", "evidence"));
  }

  async open(position) {
    if (position === this.position) return;
    this.#browsed = position;
    const found = await ask("GET", `/notes/${position}`).catch((error) => say(error.message, "bad"));
    if (found && position === this.#browsed) this.show(found.note, { position, timeline: found.timeline });
  }

  write(text) {
    this.show({ text }, { title: "Your note" });
    this.#setEditing(true);
  }

  show(note, { position = null, title, timeline = [], companions = [] }) {
    Object.assign(this, { note, position, companions, shown: Symbol() });
    if (position === null) go({ note: null });
    $("text").value = note.text;
    $("date").value = note.date ?? "";
    $("note-id").value = position === null ? "" : note.id;
    fill($("note-title"), title ?? `${count(position + 1)} of ${count(this.size)}`);
    this.#drawTimeline(timeline);
    this.changed();
  }

  /** Returns `light`, as `drawNote` does. Only another note moves the reader's place. */
  draw({ note, xml, decision }) {
    const isHere = (item) => item.note === undefined || item.note === this.note.id;
    const { scrollTop } = $("findings"), fresh = this.drawn !== this.shown;
    const lightAny = drawNote($("findings"), note, (mention) => this.#explain(mention.sentence));
    const light = (items, name) => lightAny(items.filter(isHere), name);
    const first = light(decision?.evidence ?? [], "evidence");
    $("findings").scrollTop = fresh ? 0 : scrollTop;
    const sought = this.sought?.position === this.position && pieceAt($("findings"), this.sought.start);
    if (fresh && (sought || first)) $("findings").scrollTop = (sought || first).offsetTop - $("findings").clientHeight / 3;
    this.drawn = this.shown;
    fill($("xml"), xml);
    drawChart(note);
    return light;
  }

  /** Nothing from an earlier note or an earlier text may stay on show. */
  drawBare() {
    fill($("findings"), this.note.text);
    for (const name of ["xml", "chart", "why"]) fill($(name));
  }

  drawExplanation(sentences) {
    const block = ({ sentence, text }) => Object.assign(el("pre", text), { sentence });
    const { scrollTop } = $("why");
    fill($("why"), sentences.length ? sentences.map(block) : message("The note has no sentences.")).scrollTop = scrollTop;
    const asked = [...$("why").children].find(({ sentence }) => sentence === this.asked);
    if (asked) (asked.className = "asked"), ($("why").scrollTop = asked.offsetTop);
    this.asked = undefined;
  }

  #explain(sentence) {
    this.asked = sentence;
    document.querySelector("[data-pane=why]").click();
  }

  async #find(id) {
    const found = await ask("POST", "/position", { id }).catch((error) => say(error.message, "bad"));
    if (found) say(), go({ note: found.position });
  }

  #edited() {
    if (this.position !== null) fill($("note-title"), "edited"), go({ note: null });
    this.note = { ...this.note, text: $("text").value, date: $("date").value || null };
    this.position = null;
    this.changed({ wait: 150 });
  }

  #setEditing(editing) {
    $("edit").ariaPressed = editing;
    $("writing").hidden = !editing;
    if (editing) showTab(document.querySelector("[data-pane=findings]")), $("text").focus();
  }

  #drawTimeline(timeline) {
    const stop = ({ position, id, when }) => {
      const item = choice("li", () => go({ note: position }), el("b", when ?? "no date"), el("small", id));
      return Object.assign(item, { ariaCurrent: position === this.position });
    };
    fill($("timeline"), timeline.length > 1 && timeline.map(stop));
    const open = $("timeline").querySelector("[aria-current=true]");
    if (open) $("timeline").scrollLeft = open.offsetLeft - $("timeline").clientWidth / 2;
  }
}

function pieceAt(note, offset) {
  return [...note.children].find((piece) => (offset -= [...piece.textContent].length) < 0);
}

const isTelling = ([name, value]) => name !== "section" && value !== "patient";

function drawChart({ patient, medications, measurements, procedures }) {
  const row = (mention) =>
    el("tr", el("td.name", el("b", mention.name)), el("td.wide", detailsOf(mention).filter(isTelling).map(([name, value]) => el("span.fact", el("small.soft", name), ` ${value}`))));
  const part = (title, mentions) => mentions.length > 0 && table([title, ""], mentions.map(row));
  const known = [patient.age !== null && `${+patient.age.toFixed(2)} years old`, patient.sex].filter(Boolean);
  fill(
    $("chart"),
    el("p.heading", known.join(", ") || "The note gives no age or sex."),
    part("Medications", medications),
    part("Measurements", measurements),
    part("Procedures", procedures),
  );
}
