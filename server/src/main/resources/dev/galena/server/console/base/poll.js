import { ApiError } from "./api.js";

const BUSY_MILLISECONDS = 700;
const IDLE_MILLISECONDS = 4000;

/**
 * Loads periodically, while the signal is not aborted and the tab is visible. `show` is called only when the data has
 * changed. `fail` is called with each error, and with null after a success. Returns a function that loads at once.
 */
export function poll({ load, show, fail, isBusy, signal }) {
  let shown;
  let timer;
  let round = 0;

  async function refresh() {
    clearTimeout(timer);
    if (signal.aborted) return;
    const thisRound = ++round;
    let delay = IDLE_MILLISECONDS;
    try {
      const data = await load();
      if (thisRound !== round) return;
      fail(null);
      const text = JSON.stringify(data);
      if (text !== shown) show(data);
      shown = text;
      if (isBusy?.(data)) delay = BUSY_MILLISECONDS;
    } catch (error) {
      if (signal.aborted || thisRound !== round) return;
      if (!(error instanceof ApiError)) throw error;
      fail(error);
    }
    timer = setTimeout(() => document.hidden || refresh(), delay);
  }

  document.addEventListener("visibilitychange", () => document.hidden || refresh(), { signal });
  refresh();
  return refresh;
}

/** Runs one task at a time. Starting another aborts the previous one, and so does aborting the signal. */
export function latestOnly(signal) {
  let current = new AbortController();
  const start = () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([signal, current.signal]);
  };
  return Object.assign(start, { cancel: () => current.abort() });
}
