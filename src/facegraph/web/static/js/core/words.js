// Numbers, dates and names as people read them.

export const number = new Intl.NumberFormat("en").format;

export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

export const listed = (names) => new Intl.ListFormat("en-GB").format(names);

export const baseName = (file) => file.split(/[\\/]/).pop();

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A photo's date is local to where it was taken, so it is shown as written. */
export const dateInWords = (date) =>
  new Date(`${date.slice(0, 10)}T00:00Z`).toLocaleDateString(undefined, { dateStyle: "medium", timeZone: "UTC" });

export const timeInWords = (seconds) => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`;

export const alphabetical = new Intl.Collator(undefined, { numeric: true }).compare;

// Letters that Unicode does not take apart into a plain letter and a mark.
const PLAIN = { ł: "l", ø: "o", đ: "d", ð: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe", þ: "th", ς: "σ" };

/** A name's words without case, accents or punctuation: "Łukasz_O’Neil" gives ["lukasz", "oneil"]. */
export const plainWords = (name) =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{Diacritic}'’‘]/gu, "")
    .replace(/\P{ASCII}/gu, (letter) => PLAIN[letter] ?? letter)
    .split(/[\s\p{P}]+/u)
    .filter(Boolean);
