// Labels notes from the keyboard. The server never sends this page a prediction for a note.

import { $, bar, call, choice, count, el, figure, fill, message, right, say, table } from "./common.js";
import { go, place, stay } from "./address.js";

const KEYS = "123456789abcdefghijklmnopqrstvwxyz"; // u undoes
const ask = (path, body) => call("POST", `review/${path}`, { reviewer: $("reviewer").value.trim(), ...body });
/** Labels such as 0 and 1, or Y and N, are their own keys. */
function keysOf(labels) {
  const own = labels.map((label) => label.toLowerCase());
  return own.every((key) => key.length === 1 && `0${KEYS}`.includes(key)) ? own : [...KEYS];
}
let shown = null, busy = false;

/** A key that is pressed while a note is on its way would label a note that nobody has seen, so it is dropped. */
async function act(action) {
  if (busy) return;
  busy = true;
  await action().then(() => say(), (error) => say(error.message, "bad"));
  busy = false;
}

async function arrive() {
  if (!$("reviewer").value.trim()) {
    fill($("note"), message("Type your name and press Enter. Each answer is saved with it."));
    return $("reviewer").focus();
  }
  const { note, settle, figures } = place();
  const step = await ask("note", { position: note === undefined ? null : Number(note) });
  await draw(step, settle !== undefined, figures !== undefined);
}

async function draw(step, settling = false, figures = false) {
  const { done, total, note } = step, reading = note !== null && !figures;
  shown = reading ? { ...step, settling } : null;
  stay({ note: reading ? note.position : null, settle: reading && settling ? 1 : null, figures: figures ? 1 : null });
  fill($("progress"), bar(done / total), `${count(done)} of ${count(total)} labelled`);
  $("note").hidden = $("heading").hidden = !reading;
  $("results").hidden = reading;
  $("summary").hidden = false;
  fill($("about"), step.about);
  fill($("summary"), reading || done === total ? "Figures" : "Back to the notes");
  drawKeys(step, reading);
  if (!reading) return drawResults(await ask("results"));
  const answers = Object.entries(note.answers).map(([reviewer, label]) => el("span.pill", `${reviewer}: ${label}`));
  fill($("heading"), el("h2", settling && "Settle ", note.id), settling && answers, note.date && el("span.soft", note.date));
  fill($("note"), note.pieces.map((piece, n) => (n % 2 ? el("mark", piece) : piece)));
  $("note").scrollTop = ($("note").querySelector("mark")?.offsetTop ?? 0) - $("note").clientHeight / 3;
}

function drawKeys({ labels, note, undoable }, reading) {
  const key = (name, title, onclick, more = {}) => el("button", { onclick, ...more }, el("kbd", name), title);
  fill(
    $("keys"),
    reading && labels.map((label, n) => key(keysOf(labels)[n], label, () => answer(label), { ariaPressed: label === note.own })),
    key("u", "Undo", undo, { className: "aside", disabled: !undoable }),
    reading && [key("←", "Back", () => move(-1)), key("→", "Skip", () => move(1))],
  );
}

const answer = (label) =>
  act(async () => {
    const { note, settling } = shown;
    await draw(await ask("answer", { position: note.position, label, settles: settling }), false, settling);
  });
const undo = () => act(async () => draw(await ask("undo")));
const move = (by) => act(async () => draw(await ask("note", { position: (shown.note.position + by + shown.total) % shown.total })));

function drawResults({ figures, caption, agreement, disagreements }) {
  const figureRow = ({ name, value, low, high }) =>
    el("tr", el("td", name), el("td.number", el("b", figure(value))), el("td.number.soft", low === null ? "" : `${figure(low)} to ${figure(high)}`));
  const disputed = ({ position, id, answers }) =>
    choice("tr", () => go({ note: position, settle: 1, figures: null }), el("td.id", id), el("td.wide", Object.entries(answers).map((pair) => pair.join(": ")).join(" · ")), el("td", "Settle ›"));
  fill(
    $("results"),
    el("h3", "How the rules do"),
    message(caption),
    figures.length > 0 && table(["", right("Estimate"), right("95% interval")], figures.map(figureRow)),
    el("h3", "Agreement"),
    message(agreement),
    disagreements.length > 0 && table(["Note", "Answers", ""], disagreements.map(disputed)),
  );
}

document.onkeydown = (event) => {
  if (event.target.matches("input") || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  const key = event.key.toLowerCase(), label = shown?.labels[keysOf(shown.labels).indexOf(key)];
  if (label) answer(label);
  else if (key === "u") undo();
  else if (shown && (key === "arrowleft" || key === "arrowright")) move(key === "arrowleft" ? -1 : 1);
};
$("reviewer-form").onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem("reviewer", $("reviewer").value);
  stay({ note: null, settle: null, figures: null });
  document.activeElement.blur();
  act(arrive);
};
$("summary").onclick = () => go({ note: null, settle: null, figures: shown ? 1 : null });
$("reviewer").value = sessionStorage.getItem("reviewer") ?? "";
onhashchange = () => act(arrive);
await act(arrive);
