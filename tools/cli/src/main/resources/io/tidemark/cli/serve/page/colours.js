const COLOURS = ['#1f83b4', '#e07b14', '#2a9d6b', '#b455b0', '#c9453c', '#7b6fd6', '#9a8a1c', '#17a2b0', '#8c6244', '#77848e'];
const REMEMBERED = 200;

export const MAX_LINES = COLOURS.length;

/** Names are a topic's data, which is not to be left on the disk. */
const hashOf = (name) => [...name].reduce((hash, letter) => (Math.imul(hash, 31) + letter.codePointAt(0)) | 0, 0);

/**
 * A colour for each line of a chart. The browser remembers it, so that a name has the same in every
 * topic and tab. Where two of one colour meet, the one that is already `drawn` keeps it.
 */
export function coloursOf(names, drawn) {
  const known = new Map(JSON.parse(localStorage.getItem('colours')));
  const given = new Map(names.filter((name) => drawn.has(name)).map((name) => [name, drawn.get(name)]));
  const free = () => COLOURS.filter((colour) => ![...given.values()].includes(colour));
  const uses = (colour) => [...known.values()].filter((other) => other === colour).length;
  for (const name of names) {
    if (!given.has(name) && free().includes(known.get(hashOf(name)))) given.set(name, known.get(hashOf(name)));
  }
  for (const name of names) {
    if (!given.has(name)) given.set(name, free().sort((a, b) => uses(a) - uses(b))[0]);
    known.delete(hashOf(name));
    known.set(hashOf(name), given.get(name));
  }
  localStorage.setItem('colours', JSON.stringify([...known].slice(-REMEMBERED)));
  return given;
}
