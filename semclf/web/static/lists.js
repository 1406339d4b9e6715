// Draws a list of the corpus's notes, a page at a time, however long it is.

import { $, choice, count, el, fill, message } from "./common.js";

const PAGE = 100;

export function verdict(label, truth) {
  if (truth === null || label === null) return null;
  return label === truth ? el("span.pill.good", "✓ as labelled") : el("span.pill.bad", `✗ labelled ${truth}`);
}

export const hit = ([before, words, after]) => [before, words && el("mark", words), after];

export class NoteList {
  #rows = [];
  #query = "";

  /** `fetch(query, offset, limit)` gives some rows of a list. `more()` asks for another call of `load`.
      `choose(position, start)` opens a note at its hit. */
  constructor(fetch, more, choose) {
    Object.assign(this, { fetch, more, choose, wanted: PAGE });
    this.sentinel = new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && this.#extend(), { root: $("list") });
  }

  /** Gives `whole`, or `more` or `again` while the corpus is still being read. With `anew`, the rows are fetched again. */
  async load(query, anew) {
    if (this.#query !== JSON.stringify(query)) {
      [this.#query, this.#rows, this.wanted] = [JSON.stringify(query), [], PAGE];
      fill($("list"), message("Looking…"));
    }
    const kept = anew ? [] : this.#rows;
    try {
      const page = await this.fetch(query, kept.length, this.wanted - kept.length);
      // Until the notes that were on show have been judged again, the old rows stay.
      if (anew && page.share < 1 && page.rows.length < this.#rows.length) return "again";
      this.#rows = [...kept, ...page.rows];
      this.#draw(page);
      return page.share < 1 ? "more" : "whole";
    } catch (error) {
      this.#query = "";
      fill($("list"), message(error.message, "bad"));
      return "whole";
    }
  }

  markOpen(position) {
    this.open = position;
    for (const row of $("list").querySelectorAll("tr")) row.ariaCurrent = row.position === position;
  }

  #extend() {
    this.wanted = this.#rows.length + PAGE;
    this.more();
  }

  #draw({ title, total, share, search }) {
    const row = ({ position, id, label, before, truth, error, sentence, start }) => {
      const moved = before !== label && before !== undefined && el("span.soft", before ?? "failed", " → ");
      const cells = [
        el("td.id", id),
        el("td.wide", error ? el("span.bad", error) : hit(sentence)),
        el("td.verdict", moved, label, " ", verdict(label ?? null, truth ?? null)),
      ];
      return Object.assign(choice("tr", () => this.choose(position, start), cells), { position });
    };
    const progress = share < 1 && ` so far, in ${Math.floor(100 * share)}% of the corpus`;
    const more = total > this.#rows.length && el("button.more", { onclick: () => this.#extend() }, "Show more");
    const { scrollTop } = $("list"), focused = document.activeElement.position;
    const rows = this.#rows.map(row);
    fill($("list"), el("p.heading", el("b", title), ` ${count(total)}`, progress), el("table", rows), more);
    $("list").scrollTop = scrollTop;
    rows.find(({ position }) => position === focused)?.focus({ preventScroll: true });
    this.markOpen(this.open);
    this.sentinel.disconnect();
    if (more) this.sentinel.observe(more);
    if (search && !$("search").contains(document.activeElement)) [$("search-kind").value, $("search-for").value] = [search.kind, search.value];
  }
}
