/** A JSON number that would lose digits as a double. It is kept as text. */
export class ExactNumber {
  constructor(digits) {
    this.digits = digits;
  }

  toString() {
    return this.digits;
  }

  valueOf() {
    return Number(this.digits);
  }

  toJSON() {
    return JSON.rawJSON(this.digits);
  }
}

export function parseJson(text) {
  return JSON.parse(text, (key, value, { source }) =>
    typeof value === "number" && String(value) !== source ? new ExactNumber(source) : value,
  );
}

export const isNumber = (value) => typeof value === "number" || value instanceof ExactNumber;

/** A cell as text, or null for NULL. */
export function cellText(value) {
  if (value === null) return null;
  return typeof value === "object" && !isNumber(value) ? JSON.stringify(value) : String(value);
}

export const isFloating = (type) => /^(DOUBLE|FLOAT)$/.test(type);

export const isExactNumeric = (type) => /^(U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|DECIMAL\([\d, ]+\))$/.test(type);

export const isNumeric = (type) => isFloating(type) || isExactNumeric(type);

export const isTemporal = (type) => /^(DATE|TIMESTAMP[\w ]*)$/.test(type);
