// Searching the claims. A search may hold places in the paper, names of a table's rows and columns, and other words.
// NAMES gives the code for each way of writing such a name.

// In lower case, with one kind of minus, and with no commas, not even within a number.
const plain = text => text.toLowerCase().replace(/[\u2010-\u2015\u2212]/g, "-").replace(/(?<=\d),(?=\d{3}\b)/g, "").replace(/[\s,]+/g, " ").trim();
const literal = text => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

// "Table 2" names a place. It is not the word "table" and a 2 somewhere else.
const PLACE = /\b(table|figure|algorithm|section) ?(\d+(?:\.\d+)*)|\b(appendix) ([a-z]\b(?:\.\d+)*)/g;
const CODES = new Map(Object.entries(NAMES).map(([name, code]) => [plain(name), code]));
// The longest name wins, so "E/I" holds no "E", and "GPT-4o mini" no "GPT-4o".
const spellings = [...CODES.keys()].sort((a, b) => b.length - a.length).map(literal);
const NAME = new RegExp(`(?<![\\w+'’-])(?:${spellings.join("|")})(?![\\w+-])`, "g");
const codesIn = text => (text.match(NAME) ?? []).map(name => CODES.get(name));

// A word may be the start of a longer one, but a number may not: "finding-1" is not in "finding-10", nor 2 in 2.66.
function asWord(word) {
  const start = /^\d/.test(word) ? "(?<![a-z\\d.])" : /^[a-z]/.test(word) ? "(?<![a-z\\d])" : "";
  const end = /\.\d+$/.test(word) || !/\d$/.test(word) ? "" : "(?!\\.?\\d)";
  return new RegExp(start + literal(word) + end);
}

// A cell's note is left out, because it may speak of other cells.
function textOf(row) {
  const copy = row.cloneNode(true);
  copy.querySelectorAll(row.dataset.kind === "cell" ? ".links, .note" : ".links").forEach(each => each.remove());
  const text = plain(copy.textContent);
  return {text, id: plain(row.querySelector("code").textContent), source: plain(row.dataset.source), codes: codesIn(text)};
}

// A function that says whether a claim, as `textOf` gives it, answers this search.
function searchFor(search, claims) {
  const typed = plain(search);
  if (typed.includes("/") && claims.some(claim => claim.id === typed)) return claim => claim.id === typed;
  const places = [...typed.matchAll(PLACE)].map(found => new RegExp(`${literal(found.slice(1).filter(Boolean).join(" "))}(?!\\d)`));
  const rest = typed.replace(PLACE, " ");
  const codes = codesIn(rest), words = (rest.replace(NAME, " ").match(/[^\s/:;]+/g) ?? []).map(asWord);
  return claim => (!places.length || places.some(place => place.test(claim.source)))
    && codes.every(code => claim.codes.includes(code))
    && words.every(word => word.test(claim.text));
}
