const TIMESTAMP = /^(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d(?:\.\d+)?)(Z|[+-]\d\d:\d\d)?$/;
const LONG_NUMBER = /[\d.]{16}/;
const SHOWN_DIGITS = 7;
const DOUBLE_DIGITS = 17;

/** A number that a double would not give back as it was written, such as a large BIGINT. */
class ExactNumber {
  constructor(text) { this.text = text; }
  valueOf() { return Number(this.text); }
  toJSON() { return this.text; }
}

export function parseJson(text) {
  // A reviver is slow, and only a long run of digits needs one.
  return !LONG_NUMBER.test(text) ? JSON.parse(text) : JSON.parse(text, (key, value, context) =>
    typeof value === 'number' && context && LONG_NUMBER.test(context.source) && context.source !== String(value)
      ? new ExactNumber(context.source)
      : value);
}

export function isNumber(value) {
  return typeof value === 'number' || value instanceof ExactNumber;
}

export function isRow(value) {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isNumber(value);
}

/** Seconds since 1970, or NaN. A time without a zone counts as UTC, so it is shown as it stands. */
export function secondsOf(value) {
  const parts = typeof value === 'string' && TIMESTAMP.exec(value);
  return parts ? Date.parse(`${parts[1]}T${parts[2]}${parts[3] ?? 'Z'}`) / 1000 : NaN;
}

export function fullText(value) {
  if (value === null || value === undefined) return 'NULL';
  if (value instanceof ExactNumber) return value.text;
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

/** Rounds the endless fractions of averages. */
export function shortText(value) {
  const text = fullText(value);
  return typeof value === 'number' && /\.\d{7}/.test(text)
    ? String(Math.abs(value) < 1 ? Number(value.toPrecision(SHOWN_DIGITS)) : Number(value.toFixed(3)))
    : text;
}

/** An old and a new value, rounded no further than lets them be told apart. */
export function distinctTexts(old, value) {
  const short = [shortText(old), shortText(value)];
  if (short[0] !== short[1]) return short;
  if (typeof old === 'number' && typeof value === 'number') {
    for (let digits = SHOWN_DIGITS; digits < DOUBLE_DIGITS; digits++) {
      const texts = [old, value].map((number) => String(Number(number.toPrecision(digits))));
      if (texts[0] !== texts[1]) return texts;
    }
  }
  return [fullText(old), fullText(value)];
}
