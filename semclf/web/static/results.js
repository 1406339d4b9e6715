// Draws what the rules do: the decision with its trace, the examples, the scores, and what they miss.

import { $, bar, choice, count, el, figure, fill, message, right, table } from "./common.js";
import { go } from "./address.js";
import { hit, verdict } from "./lists.js";

/** `on.rule(id)` goes to a rule in the editor, and `on.evidence(list)` lights it in the note. */
export function drawDecision({ decision, error, diagnostics, truth, patient }, on) {
  if (!decision) {
    const cause = diagnostics.length ? "There is no decision until the rule file’s faults are mended." : error;
    return fill($("decision"), message(cause, "bad"));
  }
  const quote = ({ text, date }) => [el("q", text), date && el("small.soft", ` ${date} `)];
  const step = ({ rule, label, evidence, sentence }) => {
    const row = choice(
      `tr.${evidence.length ? "fired" : "soft"}`,
      () => on.rule(rule),
      el("td.sign", evidence.length ? "●" : "○"),
      el("td", el("code", rule), sentence !== undefined && el("small", ` sentence ${sentence + 1}`)),
      el("td", label),
      el("td.wide", evidence.length ? evidence.slice(0, 12).map(quote) : "selected nothing"),
    );
    return Object.assign(row, { onmouseenter: () => on.evidence(evidence), onmouseleave: () => on.evidence([]) });
  };
  fill(
    $("decision"),
    el(
      "div.outcome",
      el("strong", decision.label),
      el("span.soft", decision.rule ? ["by ", el("code", decision.rule)] : "by default", patient && ", for the patient"),
      verdict(decision.label, truth),
    ),
    el("table.trace", decision.trace.slice(0, 500).map(step)),
    !decision.trace.length && message("No rule was tried, since the note has none of the file’s concepts."),
  );
}

export function drawExamples({ examples, diagnostics }, open) {
  const failures = examples.filter((example) => !example.passed);
  const row = (example) => {
    const { decision, passed } = example;
    const got = decision ? `${decision.label} by ${decision.rule ?? "default"}` : example.error;
    return choice(
      "tr",
      () => open(example),
      el(`td.sign.${passed ? "good" : "bad"}`, passed ? "✓" : "✗"),
      el("td.wide", example.notes.map(({ text }) => text).join(" ⋯ ").slice(0, 300), !passed && el("div.bad", `got ${got}`)),
      el("td", example.expected),
    );
  };
  badge("examples", examples.length ? `${examples.length - failures.length}/${examples.length}` : "", failures.length);
  const rows = [...failures, ...examples.filter((example) => example.passed)].map(row);
  const none = diagnostics.length ? "Mend the faults to run the examples." : "The file has no examples yet.";
  fill($("examples"), rows.length ? el("table", rows) : message(none));
}

/** A count that opens its notes. */
function opens(number, list, value = null) {
  return el("button.link", { onclick: () => go({ tab: "list", list, value }) }, count(number));
}

export function drawScores({ share, units, total, figures, before, labels, rules, changed, mistakes, failed }) {
  const tile = (title, name) => {
    const change = before && share === 1 ? Math.round(1000 * (figures[name] - before[name])) / 1000 : 0;
    const moved = el(`b.${change > 0 ? "good" : "bad"}`, `${change > 0 ? "▲" : "▼"} ${figure(Math.abs(change))}`);
    return el("div.tile", el("small", title), el("strong", figure(figures[name])), change !== 0 && moved);
  };
  const scored = new Map((figures?.labels ?? []).map((row) => [row.label, row]));
  const labelRow = ([label, given]) => {
    const { precision = null, recall = null, f1 = null, notes = 0 } = scored.get(label) ?? {};
    const rates = [precision, recall, f1].map((value) => el("td.number", figure(value)));
    return el("tr", el("td", label), el("td.number", opens(given, "label", label)), figures && [el("td.number", opens(notes, "truth", label)), rates]);
  };
  const ruleRow = ({ id, label, fired, precision }) =>
    el(
      `tr.${fired ? "" : "soft"}`,
      el("td", { title: label }, el("code", id)),
      el("td.wide", bar(fired / (total || 1))),
      el("td.number", opens(fired, "rule", id)),
      figures && el("td.number", figure(precision)),
    );
  const judged = figures && el("div.tile", el("small", "Judged"), el("strong", opens(figures.judged, "judged")), el("small", "of ", opens(total, "all"), ` ${units}`));
  fill(
    $("scores"),
    share < 1 && el("p.heading", `So far, on ${Math.floor(100 * share)}% of the corpus`),
    failed > 0 && el("p.message.bad", "A rule failed on ", opens(failed, "failed"), ` ${units}.`, figures && " They count as wrong."),
    figures && el("div.tiles", tile("Accuracy", "accuracy"), tile("Macro F1", "macro_f1"), tile("Weighted F1", "weighted_f1"), judged),
    el(
      "div.pair",
      table(["Label", ...["Given", ...(figures ? ["True", "P", "R", "F1"] : [])].map(right)], labels.map(labelRow)),
      table(["Rule", "", right("Decides"), ...(figures ? [right("Right")] : [])], rules.map(ruleRow)),
    ),
  );
  const sofar = (number) => count(number) + (share < 1 ? "+" : "");
  badge("changed", sofar(changed));
  badge("mistakes", figures || mistakes ? sofar(mistakes) : "not judged");
}

export function withoutScores(cause, kind) {
  fill($("scores"), message(cause, kind));
  for (const name of ["changed", "mistakes"]) badge(name, "");
}

/** `add(suggestion)` puts a phrase among the file's terms, and `find(phrase)` lists its notes. */
export function drawSuggestions({ phrases, notes: read }, add, find) {
  const row = (suggestion) => {
    const { phrase, concept, notes, examples } = suggestion;
    const { start, end } = examples[0], letters = [...examples[0].text];
    const sentence = [[0, start], [start, end], [end]].map((bounds) => letters.slice(...bounds).join(""));
    const button = el("button", { onclick: () => add(suggestion).then((added) => (button.disabled = added)) }, `Add to ${concept}`);
    const counted = el("button.link", { onclick: () => find(phrase) }, count(notes));
    return el("tr", el("td", el("b", phrase)), el("td.number", counted), el("td.wide", hit(sentence)), el("td", button));
  };
  fill(
    $("missed"),
    el("p.heading", `Unknown phrases that resemble the file’s concepts, in ${count(read)} notes. `, el("button.link", { onclick: () => go({ tab: "list", list: "near", value: null }) }, "List the near misses")),
    phrases.length ? el("table", phrases.map(row)) : message("No such phrase was found."),
  );
}

function badge(tab, text, bad = false) {
  const element = document.querySelector(`[data-tab=${tab}] .pill`);
  element.classList.toggle("bad", Boolean(bad));
  fill(element, text);
}
