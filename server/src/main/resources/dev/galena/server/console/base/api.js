import { parseJson } from "./exact.js";

const SESSION = "galena.session";

/** An error from the server, or a failure to reach it. */
export class ApiError extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

export const session = {
  /** Whether the server ended the last session, as it does after 12 hours and when it stops. */
  expired: false,

  current: () => JSON.parse(localStorage.getItem(SESSION)),

  canOperate: () => session.current()?.role === "operator",

  async logIn(user, password) {
    const basic = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
    const reply = await send("POST", "session", { authorization: `Basic ${basic}` });
    localStorage.setItem(SESSION, await reply.text());
    session.expired = false;
    dispatchEvent(new Event("galena:session"));
  },

  async logOut() {
    // The token is removed here even if the server cannot be reached.
    await Promise.allSettled([send("DELETE", "session", {})]);
    sessionStorage.clear();
    clearSession(false);
  },
};

function clearSession(expired) {
  session.expired = expired;
  localStorage.removeItem(SESSION);
  dispatchEvent(new Event("galena:session"));
}

// Logging in or out in one tab does so in all.
addEventListener("storage", (event) => event.key === SESSION && dispatchEvent(new Event("galena:session")));

async function send(method, path, { body, signal, authorization }) {
  const headers = {
    Authorization: authorization ?? `Bearer ${session.current()?.token}`,
    "Content-Type": "application/json",
    // Keeps the browser from asking for a password itself.
    "X-Requested-With": "console",
  };
  const reply = await catchNetworkError(
    fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) }),
  );
  if (reply.ok) return reply;
  if (reply.status === 401 && !authorization) clearSession(true);
  const fromProxy = { error: { code: "UNREACHABLE", message: `HTTP ${reply.status}` } };
  throw new ApiError((await reply.json().catch(() => fromProxy)).error ?? fromProxy.error);
}

function catchNetworkError(transfer) {
  return transfer.catch((cause) => {
    throw cause.name === "AbortError" ? cause : new ApiError({ code: "UNREACHABLE", message: "" });
  });
}

const json = async (reply) => parseJson(await catchNetworkError((await reply).text()));

export const get = (path, signal) => json(send("GET", path, { signal }));

export const post = (path, body, signal) => json(send("POST", path, { body, signal }));

export const cubePath = (name) => `cubes/${encodeURIComponent(name)}`;

/** An answer of at most `limit` rows, with `truncated` set if there were more. */
export async function query(sql, { limit, source = false, signal }) {
  const answer = await post("query", { sql, source, max_rows: limit + 1 }, signal);
  if (answer.error) throw new ApiError(answer.error);
  return { ...answer, sql, rows: answer.rows.slice(0, limit), truncated: answer.rows.length > limit };
}

export async function queryCsv(sql, signal) {
  return catchNetworkError((await send("POST", "query", { body: { sql, format: "csv" }, signal })).blob());
}
