// Draws a note with its findings, and shows a finding's cues while it is pointed at or has the focus.

import { el, fill } from "./common.js";

const FIELDS = ["certainty", "status", "subject"];
const card = document.body.appendChild(el("div.popup", { hidden: true, role: "tooltip" }));

/** Returns `light(spans, name)`, which moves a class to the pieces of these spans and gives the first. */
export function drawNote(container, { pieces, findings, tags }) {
  const spans = pieces.map((piece) => el("span", piece));
  // The server counts characters, and a string's length does not.
  const places = new Map([[0, 0]]);
  pieces.reduce((at, piece, n) => (places.set((at += [...piece].length), n + 1), at), 0);
  const within = ({ start, end }) => (start === undefined ? [] : spans.slice(places.get(start), places.get(end)));

  function light(marks, name) {
    for (const span of container.querySelectorAll(`.${name}`)) span.classList.remove(name);
    const lit = marks.flatMap(within);
    for (const span of lit) span.classList.add(name);
    return lit[0];
  }

  const owners = new Map(), tagged = new Map();
  findings.forEach((finding, n) => {
    const own = within(finding);
    for (const span of own) {
      owners.set(span, [...(owners.get(span) ?? []), finding]);
      span.className = `finding ${FIELDS.map((field) => `${field}-${finding[field]}`).join(" ")}`;
    }
    if (!own.length) return;
    own[0].tabIndex = 0;
    if (tags[n]) tagged.set(own.at(-1), new Set(tagged.get(own.at(-1))).add(tags[n]));
  });

  function point({ target }) {
    const pointed = owners.get(target) ?? [];
    light(pointed.flatMap((finding) => finding.cues), "cue");
    card.hidden = !pointed.length;
    if (card.hidden) return;
    fill(card, pointed.map(describe));
    const box = [...target.getClientRects()].at(-1);
    const fits = box.bottom + card.offsetHeight + 16 < innerHeight;
    card.style.left = `${Math.max(8, Math.min(box.left, innerWidth - card.offsetWidth - 8))}px`;
    card.style.top = `${fits ? box.bottom + 8 : box.top - card.offsetHeight - 8}px`;
  }
  const away = () => point({ target: null });
  for (const span of owners.keys()) {
    Object.assign(span, { onmouseenter: point, onfocus: point, onmouseleave: away, onblur: away });
  }
  // A tag is drawn by the style sheet, so that copying the note gives its own text.
  const tag = (text) => el("span.tag", { role: "img", ariaLabel: text });
  fill(container, spans.map((span) => [span, [...(tagged.get(span) ?? [])].map(tag)]));
  away();
  return light;
}

function describe(finding) {
  const row = (name, value, cues = []) =>
    el("tr", el("th", name), el("td", value, cues.map((cue) => el("span.cue", cue.text))));
  return el(
    "div",
    el("h3", finding.problem, finding.code && el("small", finding.code)),
    el(
      "table",
      FIELDS.map((field) => row(field, finding[field], finding.cues.filter((cue) => cue.field === field))),
      finding.modifiers.map((modifier) => row(modifier.name, modifier.value)),
      finding.section && row("section", finding.section),
    ),
    finding.ancestors.length > 0 && el("p.soft", `A kind of ${finding.ancestors.slice(0, 3).join(", ")}`),
  );
}

export function legend() {
  const sample = (kind, text) => el(`span.finding.${kind}`, text);
  return [
    sample("certainty-high", "present"),
    sample("certainty-moderate", "probable"),
    sample("certainty-low", "possible"),
    sample("certainty-no", "absent"),
    sample("certainty-hypothetical", "hypothetical"),
    sample("certainty-high.status-history", "past"),
    sample("certainty-high.subject-family", "someone else’s"),
  ];
}
