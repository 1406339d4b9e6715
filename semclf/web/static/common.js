// What the pages share. Text enters a page only through `el` and `fill`, so it is never read as HTML.

const address = new URL(location);
if (address.searchParams.has("token")) {
  localStorage.setItem("token", address.searchParams.get("token"));
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}
export const authorization = () => `Bearer ${localStorage.getItem("token")}`;

export const $ = (id) => document.getElementById(id);

/** `el("td.number", {title: "…"}, children)`. The properties may be left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  if (children[0]?.constructor === Object) Object.assign(element, children.shift());
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const figure = (value) => (value === null ? "–" : value.toFixed(3));
export const count = (value) => value.toLocaleString("en");
export const right = (heading) => el("th.number", heading);
export const message = (text, kind = "soft") => el(`p.message.${kind}`, text);

/** Shows a line in the page's notice, or clears it. */
export function say(text, kind = "", ...buttons) {
  $("notice").className = `notice ${kind}`;
  fill($("notice"), text && [el("span", text), buttons, el("button", { onclick: () => say(), ariaLabel: "Close" }, "×")]);
}

export function table(headings, rows) {
  const cell = (heading) => (heading instanceof Node ? heading : el("th", heading));
  return el("table", el("thead", el("tr", headings.map(cell))), el("tbody", rows));
}

export function bar(share, kind = "") {
  const filled = el(`i.${kind}`);
  filled.style.width = `${100 * share}%`;
  return el("span.bar", filled);
}

/** A row that the keyboard can choose too. */
export function choice(selector, choose, ...cells) {
  const onkeydown = (event) => event.key === "Enter" && choose();
  return el(`${selector}.choice`, { tabIndex: 0, onclick: choose, onkeydown }, cells);
}

const STALE = "The server has started again with a new token. Open the address that `semclf serve` printed.";

export async function call(method, path, body) {
  const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);
  const request = { method, headers: { authorization: authorization() }, body: JSON.stringify(body, wellFormed) };
  const response = await fetch(`/api/${path}`, request).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 401) throw Object.assign(new Error(STALE), { status: 401 });
  const answer = await response.json().catch(() => ({ detail: `The server does not answer (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(answer.detail), { status: response.status });
  return answer;
}

export const ask = (method, path, body) => call(method, `workbench${path}`, body);

/** Buttons with `data-pane` show the element of that id, and hide those of their siblings. */
export function showTab(chosen) {
  for (const tab of chosen.parentElement.querySelectorAll("[data-pane]")) {
    tab.ariaSelected = tab === chosen;
    $(tab.dataset.pane).hidden = tab !== chosen;
  }
}
for (const tab of document.querySelectorAll("[data-pane]")) tab.onclick = () => showTab(tab);

const TITLES = { workbench: "Workbench", review: "Review", board: "Triage board", docs: "API" };
call("GET", "about").then(({ pages }) => {
  const current = (page) => (location.pathname === `/${page}` ? "page" : null);
  fill($("pages"), pages.map((page) => el("a", { href: `/${page}`, ariaCurrent: current(page) }, TITLES[page])));
}, (error) => fill($("pages"), el("span.bad", error.message)));
