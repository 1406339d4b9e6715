// Draws a note with its mentions, and shows a mention's cues while it is pointed at or has the focus.

import { el, fill } from "./common.js";

const FIELDS = ["certainty", "status", "state", "subject"];
const KINDS = ["findings", "medications", "measurements", "procedures"];
const UNLISTED = new Set(["problem", "name", "start", "end", "text", "sentence", "code", "codes", "ancestors", "modifiers", "cues"]);
const card = document.body.appendChild(el("div.popup", { hidden: true, role: "tooltip" }));

/** Returns `light(spans, name)`, which moves a class to the pieces of these spans and gives the first.
    `explain(mention)` is called on a double click, or Enter. */
export function drawNote(container, note, explain = () => {}) {
  const { pieces, tags } = note, mentions = KINDS.flatMap((kind) => note[kind].map((mention) => [kind, mention]));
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
  mentions.forEach(([kind, mention], n) => {
    const own = within(mention), looks = FIELDS.filter((field) => mention[field]).map((field) => `${field}-${mention[field]}`);
    for (const span of own) {
      owners.set(span, [...(owners.get(span) ?? []), mention]);
      span.className ||= `${kind === "findings" ? "finding" : `charted ${kind}`} ${looks.join(" ")}`;
      span.ondblclick = () => explain(mention);
      span.onkeydown = ({ key }) => key === "Enter" && explain(mention);
    }
    if (!own.length) return;
    own[0].tabIndex = 0;
    if (tags[n]) tagged.set(own.at(-1), new Set(tagged.get(own.at(-1))).add(tags[n]));
  });

  function point({ target }) {
    const pointed = owners.get(target) ?? [];
    light(pointed.flatMap((mention) => mention.cues ?? []), "cue");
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

/** What the note says of a mention, as pairs of a name and a value. */
export function detailsOf(mention) {
  const own = Object.entries(mention).filter(([name, value]) => !UNLISTED.has(name) && value !== null);
  const shown = own.map(([name, value]) => [name, typeof value === "number" ? +value.toPrecision(6) : value]);
  return [...shown, ...(mention.modifiers ?? []).map(({ name, value }) => [name, value])];
}

function describe(mention) {
  const { problem, name, code, cues = [], ancestors = [] } = mention;
  const row = ([field, value]) =>
    el("tr", el("th", field), el("td", String(value), cues.filter((cue) => cue.field === field).map((cue) => el("span.cue", cue.text))));
  return el(
    "div",
    el("h3", problem ?? name, code && el("small", code)),
    el("table", detailsOf(mention).map(row)),
    ancestors.length > 0 && el("p.soft", `A kind of ${ancestors.slice(0, 3).join(", ")}`),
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
    KINDS.slice(1).map((kind) => el(`span.charted.${kind}`, kind.slice(0, -1))),
  ];
}
