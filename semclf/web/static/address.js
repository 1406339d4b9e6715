// What a page shows is in its address, so that a reload and Back return to it.
// A note is named by its place in the corpus and a search by a key, so an address holds no note text or id.

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** Moves to the present place with these changes. Null takes a part out. */
export function go(changes) {
  const parts = Object.entries({ ...place(), ...changes }).filter(([, value]) => value !== null);
  location.hash = new URLSearchParams(parts);
}
