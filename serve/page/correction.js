"use strict";
// A correction, as core/corrections defines it: all that a person has changed of the extracted result.
//
// A value's key is "total", "custom.NAME", "items.2.amount" or "taxes.0.rate", with rows counted in the corrected
// table. Its entry is undefined if it is unchanged, null if it is not printed, and else {text, value, regions}.

const TABLES = ["items", "taxes"];
const noCorrection = () => ({ format: 1, type: null, subtype: null, fields: {}, custom: {}, items: null, taxes: null });
const isChanged = (correction) => !same(correction, noCorrection());
const newEntry = ({ text, value = null, regions = [] }) => ({ text, value, regions });
const own = (object, name) => (object && Object.hasOwn(object, name) ? object[name] : undefined);

function parseKey(key) {
  const [first, index, name] = key.split(".");
  if (TABLES.includes(first)) return { table: first, index: Number(index), name };
  return first === "custom" ? { group: "custom", name: key.slice("custom.".length) } : { group: "fields", name: key };
}

/** The corrected table, as {row, cells}. `row` is the place in the extracted table, or null for an added row. */
function rowsOf(correction, extracted, table) {
  return correction[table] ?? extracted[table].map((_, row) => ({ row, cells: {} }));
}

function withRows(correction, extracted, table, rows) {
  return { ...correction, [table]: same(rows, rowsOf(noCorrection(), extracted, table)) ? null : rows };
}

function entryAt(correction, key) {
  const { group, table, index, name } = parseKey(key);
  return own(table ? correction[table]?.[index]?.cells : correction[group], name);
}

function withEntry(correction, extracted, key, entry) {
  const { group, table, index, name } = parseKey(key);
  const changed = (entries) => {
    const pairs = Object.entries({ ...entries, [name]: entry });
    return Object.fromEntries(pairs.filter(([, each]) => each !== undefined));
  };
  if (group) return { ...correction, [group]: changed(correction[group]) };
  const rows = rowsOf(correction, extracted, table);
  return withRows(
    correction,
    extracted,
    table,
    rows.with(index, { ...rows[index], cells: changed(rows[index].cells) }),
  );
}

function valueAt(result, key) {
  const { group, table, index, name } = parseKey(key);
  return own(table ? result[table][index] : result[group], name) ?? null;
}

/** A corrected result leaves out the rows that are empty, so a key's row may stand higher up in it. */
function correctedAt({ correction, extracted, result }, key) {
  const { table, index, name } = parseKey(key);
  if (!correction[table]) return valueAt(result, key);
  const isFilled = ({ row, cells }) => Object.values({ ...extracted[table][row], ...cells }).some(Boolean);
  const place = correction[table].filter(isFilled).indexOf(correction[table][index]);
  return valueAt(result, `${table}.${place}.${name}`);
}

/** What was extracted for a key, whose row may have moved. */
function extractedAt(correction, extracted, key) {
  const { table, index, name } = parseKey(key);
  if (!table) return valueAt(extracted, key);
  return own(extracted[table][rowsOf(correction, extracted, table)[index]?.row], name) ?? null;
}

/** Both sides' changes to `base`, with mine on top, and the keys or tables that the two changed differently. */
function merge(base, mine, theirs) {
  const clashes = [];
  const choose = (key, read) => {
    if (same(read(mine), read(base))) return read(theirs);
    if (!same(read(theirs), read(base)) && !same(read(theirs), read(mine))) clashes.push(key);
    return read(mine);
  };
  let merged = { ...noCorrection(), ...choose("type", ({ type, subtype }) => ({ type, subtype })) };
  for (const table of TABLES) merged[table] = choose(table, (correction) => correction[table]);
  const keysOf = ({ fields, custom }) => [...Object.keys(fields), ...Object.keys(custom).map((n) => `custom.${n}`)];
  for (const key of new Set([base, mine, theirs].flatMap(keysOf))) {
    const entry = choose(key, (correction) => entryAt(correction, key));
    merged = withEntry(merged, null, key, entry);
  }
  return { merged, clashes };
}
