"use strict";
// Small things that have nothing to do with elements.

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

/** As in "cost_centre" to "Cost centre". */
function caption(name) {
  const words = name.replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A document's source without its folders. */
const shortName = ({ source }) => source.split("/").at(-1);

/** Whether two values from JSON are equal. */
function same(a, b) {
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return a === b;
  return Object.keys(a).length === Object.keys(b).length && Object.keys(a).every((key) => same(a[key], b[key]));
}

/** Calls `make` once for each argument, and again after a failure. */
function remembered(make) {
  const made = new Map();
  return async (key) => {
    if (!made.has(key)) made.set(key, make(key));
    try {
      return await made.get(key);
    } catch (error) {
      made.delete(key);
      throw error;
    }
  };
}

/** JSON in "localStorage" or "sessionStorage". Either may be switched off or full; `set` says whether it worked. */
function webStorage(kind) {
  return {
    get(key) {
      try {
        return JSON.parse(window[kind].getItem(`seetell-2 ${key}`));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        if (value === null) window[kind].removeItem(`seetell-2 ${key}`);
        else window[kind].setItem(`seetell-2 ${key}`, JSON.stringify(value));
        return true;
      } catch {
        return false;
      }
    },
  };
}

const inBrowser = webStorage("localStorage");
const inTab = webStorage("sessionStorage");
