// Draws what the rules do: the decision with its trace, the examples, and the scores on the corpus.

import { $, bar, choice, el, fill, table } from "./common.js";

const figure = (value) => (value === null ? "–" : value.toFixed(3));
const count = (value) => value.toLocaleString("en");
const right = (heading) => el("th.number", heading);
export const message = (text, kind = "soft") => el(`p.message.${kind}`, text);

function verdict(label, truth) {
  if (truth === null || label === null) return null;
  return label === truth ? el("span.pill.good", "✓ as labelled") : el("span.pill.bad", `✗ labelled ${truth}`);
}

/** `on.rule(id)` goes to a rule in the editor, and `on.evidence(list)` lights it in the note. */
export function drawDecision({ decision, error, diagnostics, truth }, on) {
  if (!decision) {
    const cause = diagnostics.length ? "There is no decision until the rule file’s faults are mended." : error;
    return fill($("decision"), message(cause, "bad"));
  }
  const step = ({ rule, label, evidence, sentence }) => {
    const selected = evidence.length ? evidence.slice(0, 12).map((item) => el("q", item.text)) : "selected nothing";
    const row = choice(
      `tr.${evidence.length ? "fired" : "soft"}`,
      () => on.rule(rule),
      el("td.sign", evidence.length ? "●" : "○"),
      el("td", el("code", rule), sentence !== undefined && el("small", ` sentence ${sentence + 1}`)),
      el("td", label),
      el("td.wide", selected),
    );
    return Object.assign(row, { onmouseenter: () => on.evidence(evidence), onmouseleave: () => on.evidence([]) });
  };
  fill(
    $("decision"),
    el(
      "div.outcome",
      el("strong", decision.label),
      el("span.soft", decision.rule ? ["by ", el("code", decision.rule)] : "by default"),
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
      el("td.wide", example.text.slice(0, 300), !passed && el("div.bad", `got ${got}`)),
      el("td", example.expected),
    );
  };
  badge("examples", examples.length ? `${examples.length - failures.length}/${examples.length}` : "", failures.length);
  const rows = [...failures, ...examples.filter((example) => example.passed)].map(row);
  const none = diagnostics.length ? "Mend the faults to run the examples." : "The file has no examples yet.";
  fill($("examples"), rows.length ? el("table", rows) : message(none));
}

/** `open(position)` shows a note of the corpus. */
export function drawScores({ figures, before, rules, changed, mistakes, failed }, open) {
  const notes = rules.reduce((sum, rule) => sum + rule.fired, 0);
  const tile = (title, name) => {
    const change = before ? Math.round(1000 * (figures[name] - before[name])) / 1000 : 0;
    const moved = el(`b.${change > 0 ? "good" : "bad"}`, `${change > 0 ? "▲" : "▼"} ${figure(Math.abs(change))}`);
    return el("div.tile", el("small", title), el("strong", figure(figures[name])), change !== 0 && moved);
  };
  const ruleRow = (rule) =>
    el(
      `tr.${rule.fired ? "" : "soft"}`,
      el("td", { title: rule.label }, el("code", rule.id)),
      el("td.wide", bar(rule.fired / (notes || 1))),
      el("td.number", count(rule.fired)),
      figures && el("td.number", figure(rule.precision)),
    );
  const labelRow = ([label, ...values]) =>
    el("tr", el("td", label), values.map((value, n) => el("td.number", n < 3 ? figure(value) : count(value))));
  fill(
    $("scores"),
    failed.count > 0 && message(`A rule failed on ${count(failed.count)} notes, which are not scored.`, "bad"),
    figures &&
      el(
        "div.tiles",
        [tile("Accuracy", "accuracy"), tile("Macro F1", "macro_f1"), tile("Weighted F1", "weighted_f1")],
        el("div.tile", el("small", "Notes judged"), el("strong", count(figures.judged)), el("small", `of ${count(notes + failed.count)}`)),
      ),
    el(
      "div.pair",
      figures && table(["Label", ...["P", "R", "F1", "Notes"].map(right)], figures.labels.map(labelRow)),
      table(["Rule", "", right("Decides"), ...(figures ? [right("Right")] : [])], rules.map(ruleRow)),
    ),
  );
  const move = (row) => [el("span.soft", row.before ?? "failed", " → "), row.label ?? "failed"];
  drawList("changed", changed, move, open, "No note has another label than the saved file gives it.");
  const wrong = { count: failed.count + mistakes.count, rows: [...failed.rows, ...mistakes.rows] };
  const none = figures ? "Every labelled note is right." : "No note has one of this task’s labels. See --label and --relabel.";
  drawList("mistakes", wrong, (row) => row.label ?? el("span.bad", row.error), open, none);
  if (!figures && !wrong.count) badge("mistakes", "not judged");
}

function drawList(name, { count: all, rows }, describe, open, none) {
  const row = (each) =>
    choice("tr", () => open(each.position), el("td.id", each.id), el("td.wide", describe(each)), el("td.number", verdict(each.label, each.truth)));
  badge(name, count(all));
  const more = all > rows.length && message(`And ${count(all - rows.length)} more.`);
  fill($(name), all ? el("table", rows.map(row)) : message(none), more);
}

export function withoutScores(cause, kind) {
  for (const name of ["scores", "changed", "mistakes"]) {
    fill($(name), message(cause, kind));
    badge(name, "");
  }
}

function badge(pane, text, bad = false) {
  const element = document.querySelector(`[data-pane=${pane}] .pill`);
  element?.classList.toggle("bad", Boolean(bad));
  if (element) fill(element, text);
}
