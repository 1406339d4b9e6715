// Keeps the list of patients current, and shows the chosen one, or else the first.

import { $, bar, call, choice, el, fill, table } from "./common.js";
import { drawNote, legend } from "./note.js";

const EVERY = 1000, PATIENCE = 10_000; // milliseconds
let ranking, chosen, listed, charted, heard = Date.now();

/** The time of day, with the date unless it is today. A note may have only a date, or none. */
function clock(time) {
  if (time === null || time.length === 10) return time ?? "–";
  const moment = new Date(time), today = moment.toDateString() === new Date().toDateString();
  return moment.toLocaleString("sv", { dateStyle: today ? undefined : "short", timeStyle: "short" });
}

const text = (value) => (typeof value === "object" ? (value === null ? "" : JSON.stringify(value)) : String(value));
const percent = (share) => (share < 0.005 ? "<1%" : share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`);
const heading = (title, hint) => el("h3", title, el("small", hint));

async function refresh() {
  ranking = await call("GET", "patients");
  noticeReset(ranking.since);
  await draw();
  heard = Date.now();
  warn();
}

/** The board is held in memory, so a server that has started again has forgotten who was sent to it. */
function noticeReset(since) {
  const known = localStorage.getItem("board since") ?? since;
  const accept = () => (localStorage.setItem("board since", since), fill($("reset")));
  if (known === since) return accept();
  const text = `The server started again at ${clock(since)}, and the board was reset. Notes that were sent before then must be sent again.`;
  if (!$("reset").firstChild) fill($("reset"), el("span", text), el("button", { onclick: accept }, "Understood"));
}

function warn(cause, reset) {
  fill($("notice"), cause && `${cause}${reset ? " The board has been reset." : ""} This list is as it was at ${clock(heard)}.`);
  document.body.classList.toggle("stale", Boolean(cause));
}

async function draw() {
  const { patients } = ranking;
  const patient = patients.find(({ id }) => id === chosen) ?? (chosen === undefined ? patients[0] : undefined);
  const state = JSON.stringify([ranking, patient?.id]);
  if (listed !== state) drawList(ranking, patient);
  listed = state;
  const wanted = JSON.stringify(patient ?? chosen ?? null);
  if (charted === wanted) return;
  charted = wanted;
  // One patient's note must never stand beside another's row.
  fill($("chart"), !patient && el("p.message.soft", chosen === undefined ? "" : `${chosen} has left the board.`));
  if (!patient) return;
  try {
    const chart = await call("GET", `patients/${encodeURIComponent(patient.id)}`);
    if (charted === wanted) drawChart(chart);
  } catch (error) {
    charted = undefined;
    fill($("chart"), el("p.message.bad", error.message));
  }
}

function drawList({ model, outcome, patients }, shown) {
  fill($("present"), `${patients.length} ${patients.length === 1 ? "patient" : "patients"}`);
  fill($("ordering"), "Risk is the score that the model ", el("b", model), " gives to ", el("b", outcome));
  const row = (patient, n) => {
    const { id, risk, opening, arrived } = patient;
    const choose = () => ((chosen = id), draw());
    const scored = risk === null ? el("span.pill.bad", "not scored") : [bar(risk, "bad"), el("b", percent(risk))];
    const cells = [el("td.number.soft", n + 1), el("td.id", el("b", id)), el("td.soft.arrived", clock(arrived))];
    const line = choice("tr", choose, cells, el("td.opening", opening), el("td.score", el("div.risk", scored, trend(patient))));
    return Object.assign(line, { ariaCurrent: patient === shown, patient: id });
  };
  const focused = document.activeElement.patient, rows = patients.map(row);
  const empty = el("p.message.soft", "Nobody is here. Admit a patient with ", el("code", "PUT /api/patients/ID"), ".");
  fill($("patients"), rows.length ? table(["", "Patient", "Arrived", "Note", "Predicted risk"], rows) : empty);
  rows.find(({ patient }) => patient === focused)?.focus({ preventScroll: true });
}

function trend({ risk, previous }) {
  if (risk === null || previous === null || percent(risk) === percent(previous)) return el("small");
  return el(`small.${risk > previous ? "bad" : "good"}`, { title: `Was ${percent(previous)}` }, risk > previous ? "▲" : "▼");
}

function drawChart({ patient, note, topics, drivers }) {
  const written = el("div.note"), light = drawNote(written, note);
  const fact = ([name, value]) => el("div", el("dt", name), el("dd", text(value) || "–"));
  const topic = ({ number, share, words }) =>
    el("tr", el("td", `Topic ${number}`), el("td.measure", bar(share)), el("td.number", percent(share)), el("td.wide", Object.keys(words).join(", ").replaceAll("_", " ")));
  const most = Math.max(...drivers.map(({ weight }) => Math.abs(weight)));
  const driver = (evidence) => {
    const { weight } = evidence, raises = weight > 0;
    const pointing = { onmouseenter: () => light([evidence], "cue"), onmouseleave: () => light([], "cue") };
    return el(
      "tr",
      pointing,
      el(`td.${raises ? "bad" : "good"}`, raises ? "▲ raises" : "▼ lowers"),
      el("td.measure", bar(Math.abs(weight) / most, raises ? "bad" : "good")),
      el("td.number", Math.abs(weight).toFixed(2)),
      el("td.wide", evidence.start === undefined ? evidence.text : el("q", evidence.text)),
    );
  };
  fill(
    $("chart"),
    el(
      "div.toolbar",
      el("h2", patient.id),
      el("span.soft", patient.updated && `noted ${clock(patient.updated)}`),
      patient.risk !== null && el("strong", percent(patient.risk)),
    ),
    patient.error && el("div.notice.bad", `Not scored. ${patient.error}`),
    el(
      "div.pane",
      el("dl", Object.entries(patient.metadata).map(fact)),
      written,
      el("div.legend", legend()),
      topics.length > 0 && [heading("Most probable topics", "their share of the note, and their words"), el("table.topics", topics.map(topic))],
      drivers.length > 0 && [heading("What drove the score", "in the model’s own units"), el("table.drivers", drivers.map(driver))],
    ),
  );
}

for (;;) {
  const late = setTimeout(() => warn("The server is slow to answer."), PATIENCE);
  await refresh().catch((error) => warn(error.message, error.status === 401));
  clearTimeout(late);
  await new Promise((resume) => setTimeout(resume, EVERY));
}
