// Joins the workbench's parts, and asks the server what each change does.

import { $, ask, choice, el, fill, message, say } from "./common.js";
import { go, place, stay } from "./address.js";
import { Completion } from "./completion.js";
import { Editor } from "./editor.js";
import { Files } from "./files.js";
import { NoteList } from "./lists.js";
import { Reader } from "./reader.js";
import { drawDecision, drawExamples, drawScores, drawSuggestions, withoutScores } from "./results.js";

const outline = await ask("GET", "");
const editor = new Editor($("rules"), $("rules-copy"), () => (files.edited(), rulesChanged({ wait: 150 })));
const files = new Files(outline.files, editor, rulesChanged);
const reader = new Reader(outline.notes, noteChanged);
const list = new NoteList((query, offset, limit) => ask("POST", "/list", { ...draft(), query, offset, limit }), () => schedule(["list"]), openAt);
new Completion(editor, (offset) => ask("POST", "/complete", { ...draft(), offset }));

const draft = () => ({ file: files.current.name, text: files.current.text });
const trial = () => ({ ...draft(), note: reader.position ?? reader.note, companions: reader.companions });
const isOwn = (where) => where.file === outline.files[files.current.name].own;
const tab = () => place().tab ?? (outline.notes ? "scores" : "examples");
let rulePlaces = {}, labelledFor, staleList = false, staleSuggestions = true;

// One request at a time, always for the latest text, so that a slow rule builds no queue.
// A job that is not finished goes to the back, so that a long one holds up no other.
const JOBS = { inspect, explain, list: loadList, score, suggest };
const due = new Set();
let timer, working = false;

function schedule(jobs, wait = 0) {
  const later = [...due];
  due.clear();
  for (const job of [...jobs, ...later]) due.add(job);
  document.body.ariaBusy = true;
  clearTimeout(timer);
  timer = setTimeout(work, wait);
}

async function work() {
  if (working || !files.current) return;
  working = true;
  for (let job; ([job] = due), job; ) {
    due.delete(job);
    if (await JOBS[job]()) due.add(job);
  }
  working = false;
  document.body.ariaBusy = false;
}

function noteChanged({ wait } = {}) {
  list.markOpen(reader.position);
  schedule(["inspect", "explain"], wait);
}

function rulesChanged({ wait } = {}) {
  staleList = true;
  schedule(["inspect", "explain", ...(outline.notes ? ["score", "list"] : [])], wait);
}

async function inspect() {
  const result = await ask("POST", "/inspect", trial()).catch((error) => error);
  if (due.has("inspect")) return;
  if (result instanceof Error) return drawFailure(result.message);
  const { decision, diagnostics, examples } = result, light = reader.draw(result);
  rulePlaces = result.rules;
  drawDecision(result, { rule: goToRule, evidence: (evidence) => light(evidence, "cue") });
  drawExamples(result, openExample);
  drawDiagnostics(diagnostics);
  drawExampleChoices(result);
  const decider = rulePlaces[decision?.rule];
  editor.mark([
    ...examples.map(({ line, passed }) => ({ line, kind: passed ? "passed" : "failed" })),
    ...(decider && isOwn(decider) ? [{ line: decider.line, kind: "decides" }] : []),
    ...diagnostics.filter((fault) => isOwn(fault.place)).map((fault) => ({ ...fault.place, kind: "fault" })),
  ]);
  if (diagnostics.length && outline.notes) stopScoring("Mend the faults to score the rules.");
}

async function explain() {
  if ($("why").hidden) return;
  const result = await ask("POST", "/explain", trial()).catch((error) => error);
  if (result instanceof Error) fill($("why"), message(result.message, "bad"));
  else if (!due.has("explain")) reader.drawExplanation(result);
}

async function score() {
  const result = await ask("POST", "/score", draft()).catch((error) => error);
  if (due.has("score")) return;
  if (result instanceof Error) return stopScoring(result.message, "bad");
  drawScores(result);
  return result.share < 1;
}

async function loadList() {
  if ($("list").hidden) return;
  const { list: kind = "all", value = null } = tab() === "list" ? place() : { list: tab() };
  const anew = staleList;
  staleList = false;
  const state = await list.load({ kind, value }, anew);
  staleList ||= state === "again";
  return state !== "whole";
}

/** The search reads the whole corpus, so it runs again only when its tab is opened. */
async function suggest() {
  if ($("missed").hidden || !staleSuggestions) return;
  staleSuggestions = false;
  fill($("missed"), message("Reading the corpus…"));
  const result = await ask("POST", "/suggest", draft()).catch((error) => error);
  if (result instanceof Error) fill($("missed"), message(result.message, "bad"));
  else drawSuggestions(result, ({ concept, phrase }) => rewrite("/term", { ...draft(), concept, phrase }), (phrase) => search("words", `"${phrase}"`));
}

function stopScoring(cause, kind) {
  due.delete("score");
  withoutScores(cause, kind);
}

function drawFailure(cause) {
  reader.drawBare();
  fill($("diagnostics"));
  fill($("decision"), message(cause, "bad"));
  drawExamples({ examples: [], diagnostics: [cause] });
  editor.mark([]);
  if (due.has("score")) stopScoring(cause, "bad");
}

function drawDiagnostics(diagnostics) {
  const row = ({ place: at, message: text }) => {
    const where = `${isOwn(at) ? "Line" : `${at.file.split(/[\\/]/).at(-1)}, line`} ${at.line}`;
    return choice("li", () => isOwn(at) && editor.goTo(at), el("b", where), el("span", text));
  };
  fill($("diagnostics"), diagnostics.map(row));
}

function goToRule(id) {
  if (isOwn(rulePlaces[id])) editor.goTo(rulePlaces[id]);
  else say(`${id} is at line ${rulePlaces[id].line} of ${rulePlaces[id].file}.`);
}

// Examples and terms.

function openExample({ notes, line }) {
  reader.show(notes.at(-1), { title: `Example at line ${line}`, companions: notes.slice(0, -1) });
  editor.goTo({ line });
}

/** A label that the user chose stays until another note is opened. */
function drawExampleChoices({ labels, truth, decision }) {
  const chosen = labelledFor === reader.shown && $("example-label").value;
  if (labels.length) fill($("example-label"), labels.map((label) => new Option(label, label)));
  if (labels.length) $("example-label").value = [chosen, truth, decision?.label, labels[0]].find((label) => labels.includes(label));
  $("example-part").hidden = !decision?.evidence.some((item) => item.start !== undefined);
  $("example-label").disabled = $("add-example").disabled = !labels.length || !reader.note.text.trim();
}

/** Has the server edit the draft. Whether it did. */
async function rewrite(path, request) {
  const edited = await ask("POST", path, request).catch((error) => say(error.message, "bad"));
  if (!edited || files.current.name !== request.file || files.current.text !== request.text) return false;
  editor.change(edited.text);
  return true;
}

$("example-label").onchange = () => (labelledFor = reader.shown);
$("add-example").onclick = async () => {
  const whole = $("example-part").hidden || $("example-part").value === "whole";
  if (!(await rewrite("/example", { ...trial(), label: $("example-label").value, whole }))) return;
  go({ tab: "examples" });
  say("The note’s text is now in the rule file. Take out anything that identifies a patient before you save.");
};

// Where the reader is.

function openAt(position, start) {
  reader.sought = { position, start };
  go({ note: position });
}

async function search(kind, value) {
  const found = await ask("POST", "/searches", { kind, value }).catch((error) => say(error.message, "bad"));
  if (found) go({ tab: "list", list: "search", value: found.key });
}

async function arrive() {
  const { file = Object.keys(outline.files)[0], note } = place();
  const shown = document.querySelector(`[data-tab="${CSS.escape(tab())}"]`) ?? document.querySelector("[data-tab]");
  for (const each of document.querySelectorAll("[data-tab]")) each.ariaSelected = each === shown;
  for (const pane of document.querySelectorAll(".results .pane")) pane.hidden = pane.id !== shown.dataset.shows;
  staleSuggestions ||= $("missed").hidden;
  if (!(await files.open(file))) stay({ file: files.current?.name ?? null });
  if (note !== undefined) await reader.open(Number(note));
  schedule(["list", "suggest"]);
}

$("search").onsubmit = (event) => (event.preventDefault(), search($("search-kind").value, $("search-for").value));
$("file").onchange = () => go({ file: $("file").value });
for (const each of document.querySelectorAll("[data-tab]")) each.onclick = () => go({ tab: each.dataset.tab });
document.querySelector("[data-pane=why]").addEventListener("click", () => schedule(["explain"]));
document.onkeydown = (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  $($("save").hidden ? "download" : "save").click();
};

for (const element of document.querySelectorAll(".corpus")) element.hidden = !outline.notes;
if (!outline.notes) reader.write("");
else if (place().note === undefined) stay({ note: 0 });
onhashchange = arrive;
await arrive();
