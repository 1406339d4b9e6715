// What a page shows is in its address, so that a reload and Back return to it.
// A note is named by its place in the corpus and a search by a key, so an address holds no note text or id.

export const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The present place with these changes. Null takes a part out. */
function hash(changes) {
  const parts = Object.entries({ ...place(), ...changes }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(parts)}`;
}

export const go = (changes) => void (location.hash = hash(changes));

/** Corrects the address, with no step for Back. */
export const stay = (changes) => history.replaceState(null, "", hash(changes));
