// Holds the open file and the present note, and asks the server what each change does.

import { $, call, choice, el, fill, showTab } from "./common.js";
import { Editor } from "./editor.js";
import { drawNote, legend } from "./note.js";
import { drawDecision, drawExamples, drawScores, message, withoutScores } from "./results.js";

const ask = (method, path, body) => call(method, `workbench${path}`, body);
const outline = await ask("GET", "");
const files = new Map(); // by name: the editor's text, and the saved text with its version
let file, places = {};
let note = { text: "" }, position = null, browsed = 0;

const editor = new Editor($("rules"), $("rules-copy"), () => {
  file.text = editor.text;
  drawSaving();
  changed({ rules: true });
});
const draft = () => ({ file: file.name, text: file.text });
const trial = () => ({ ...draft(), note: position ?? note });
const isOwn = (place) => place.file === outline.files[file.name].path;

// One request at a time, always for the latest text, so that a slow rule builds no queue.
const due = { inspection: false, scores: false };
let timer, working = false;

function changed({ rules = false, wait = 150 } = {}) {
  due.inspection = true;
  due.scores ||= rules && outline.notes > 0;
  document.body.ariaBusy = true;
  clearTimeout(timer);
  timer = setTimeout(work, wait);
}

async function work() {
  if (working) return;
  working = true;
  while (due.inspection || due.scores) await (due.inspection ? inspect() : score());
  working = false;
  document.body.ariaBusy = false;
}

async function inspect() {
  due.inspection = false;
  const result = await ask("POST", "/inspect", trial()).catch((error) => error);
  if (due.inspection) return;
  if (result instanceof Error) return drawFailure(result.message);
  const { decision, diagnostics, examples, labels, truth } = result;
  places = result.rules;
  const light = drawNote($("findings"), result.note);
  light(decision?.evidence ?? [], "evidence")?.scrollIntoView({ block: "nearest" });
  fill($("xml"), result.xml);
  drawDecision(result, { rule: goToRule, evidence: (evidence) => light(evidence, "cue") });
  drawExamples(result, openExample);
  drawDiagnostics(diagnostics);
  const decider = places[decision?.rule];
  editor.mark([
    ...examples.map(({ line, passed }) => ({ line, kind: passed ? "passed" : "failed" })),
    ...(decider && isOwn(decider) ? [{ line: decider.line, kind: "decides" }] : []),
    ...diagnostics.filter(({ place }) => isOwn(place)).map(({ place }) => ({ ...place, kind: "fault" })),
  ]);
  fill($("example-label"), labels.map((label) => new Option(label, label)));
  $("example-label").value = truth ?? decision?.label ?? labels[0];
  $("example-label").disabled = $("add-example").disabled = !labels.length || !note.text.trim();
  if (diagnostics.length && outline.notes) stopScoring("Mend the faults to score the rules.");
}

async function score() {
  due.scores = false;
  const result = await ask("POST", "/score", draft()).catch((error) => error);
  if (due.scores) return;
  if (result instanceof Error) return stopScoring(result.message, "bad");
  if (result.scores) return drawScores(result.scores, openNote);
  withoutScores(`Scoring the corpus: ${Math.floor(100 * result.share)}%`);
  due.scores = true;
}

function stopScoring(cause, kind) {
  due.scores = false;
  withoutScores(cause, kind);
}

/** Nothing from an earlier note or an earlier text may stay on show. */
function drawFailure(cause) {
  fill($("findings"), note.text);
  for (const name of ["xml", "diagnostics"]) fill($(name));
  fill($("decision"), message(cause, "bad"));
  drawExamples({ examples: [], diagnostics: [cause] });
  editor.mark([]);
  if (due.scores) stopScoring(cause, "bad");
}

function drawDiagnostics(diagnostics) {
  const row = ({ place, message }) => {
    const where = `${isOwn(place) ? "Line" : `${place.file.split(/[\\/]/).at(-1)}, line`} ${place.line}`;
    return choice("li", () => isOwn(place) && editor.goTo(place), el("b", where), el("span", message));
  };
  fill($("diagnostics"), diagnostics.map(row));
}

function goToRule(id) {
  if (isOwn(places[id])) editor.goTo(places[id]);
  else say(`${id} is at line ${places[id].line} of ${places[id].file}.`);
}

// The note.

function show(given, at, title) {
  [note, position] = [given, at];
  browsed = at ?? browsed;
  $("text").value = note.text;
  $("date").value = note.date ?? "";
  $("position").value = at === null ? "" : at + 1;
  fill($("note-id"), title);
  $("findings").scrollTop = 0;
  changed({ wait: 0 });
}

async function openNote(at) {
  browsed = at = Math.min(Math.max(at, 0), outline.notes - 1);
  const found = await ask("GET", `/notes/${at}`).catch(({ message }) => say(message, "bad"));
  if (found && at === browsed) show(found, at, found.id);
}

function openExample({ text, date, line }) {
  show({ text, date }, null, `Example at line ${line}`);
  editor.goTo({ line });
}

function write(text) {
  show({ text }, null, "Your note");
  setEditing(true);
}

function setEditing(editing) {
  $("edit").ariaPressed = editing;
  $("writing").hidden = !editing;
  if (editing) $("text").focus();
}

$("text").oninput = $("date").oninput = () => {
  if (position !== null) fill($("note-id"), `${note.id}, edited`);
  note = { ...note, text: $("text").value, date: $("date").value || null };
  position = null;
  changed();
};
$("previous").onclick = () => openNote(browsed - (position !== null));
$("next").onclick = () => openNote(browsed + (position !== null));
$("position").onchange = () => openNote(Math.floor($("position").value) - 1);
$("edit").onclick = () => setEditing($("writing").hidden);
$("new").onclick = () => write("");
document.onpaste = (event) => {
  if (event.target.matches?.("input, textarea")) return;
  event.preventDefault();
  write(event.clipboardData.getData("text"));
};

// The file.

async function openFile(name) {
  if (!files.has(name)) {
    const saved = await ask("GET", `/file?name=${encodeURIComponent(name)}`);
    files.set(name, { name, text: saved.text, saved });
  }
  file = files.get(name);
  editor.open(file.text);
  say();
  drawSaving();
  changed({ rules: true, wait: 0 });
}

const isEdited = ({ text, saved }) => text !== saved.text;

function drawSaving() {
  const { writable } = outline.files[file.name];
  $("save").hidden = !writable;
  $("save").disabled = !isEdited(file);
  fill($("state"), !writable ? "In the library: download your changes" : isEdited(file) ? "Not saved" : "Saved");
}

function say(text, kind = "", ...buttons) {
  $("notice").className = `notice ${kind}`;
  fill($("notice"), text && [el("span", text), buttons, el("button", { onclick: () => say(), ariaLabel: "Close" }, "×")]);
}

const reporting = (action) => () => action().catch((error) => {
  const reloading = el("button", { onclick: reporting(reload) }, "Load it from disk");
  say(error.message, "bad", error.status === 409 && reloading);
});

async function save() {
  const saving = file;
  if (!isEdited(saving)) return;
  saving.saved = await ask("PUT", "/file", { ...draft(), version: saving.saved.version });
  say();
  drawSaving();
  changed({ rules: true, wait: 0 });
}

async function reload() {
  file.saved = await ask("GET", `/file?name=${encodeURIComponent(file.name)}`);
  editor.change(file.saved.text);
  drawSaving();
  say("Loaded. Undo brings your text back.");
}

async function addExample() {
  const before = trial();
  const { text } = await ask("POST", "/example", { ...before, label: $("example-label").value });
  if (file.name !== before.file || file.text !== before.text) return;
  editor.change(text);
  showTab(document.querySelector("[data-pane=examples]"));
  say("The note’s text is now in the rule file. Take out anything that identifies a patient before you save.");
}

$("file").onchange = reporting(() => openFile($("file").value));
$("save").onclick = reporting(save);
$("add-example").onclick = reporting(addExample);
$("download").onclick = () => {
  const href = URL.createObjectURL(new Blob([file.text]));
  el("a", { href, download: file.name.split("/").at(-1) }).click();
  URL.revokeObjectURL(href);
};
document.onkeydown = (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $($("save").hidden ? "download" : "save").click();
};
onbeforeunload = (event) => void ([...files.values()].some(isEdited) && event.preventDefault());

fill($("legend"), legend(), el("span.evidence", "evidence"));
fill($("file"), Object.keys(outline.files).map((name) => new Option(name, name)));
fill($("count"), `of ${outline.notes.toLocaleString("en")}`);
for (const element of document.querySelectorAll(".corpus")) element.hidden = !outline.notes;
showTab(document.querySelector(`[data-pane=${outline.notes ? "scores" : "examples"}]`));
await reporting(() => openFile($("file").value))();
await (outline.notes ? openNote(0) : write(""));
