import { isExactNumeric } from "./exact.js";

export const quoteName = (name) => `"${name.replaceAll('"', '""')}"`;

/**
 * A value as SQL. Anything but an exact number is written as text, which DuckDB casts to the type it is compared with.
 */
export function literal(text, type = "VARCHAR") {
  if (isExactNumeric(type) && /^-?\d{1,20}(\.\d{1,18})?$/.test(text)) return text;
  // A statement cannot hold a NUL.
  return `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
}
