import { parseJson } from "./exact.js";

const SESSION = "galena.session";

/** An error from the server, or a failure to reach it. */
export class ApiError extends Error {
  /** A syntax error also has a line and a column. */
  constructor({ code, message, line, column }) {
    super(message);
    Object.assign(this, { code, line, column });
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

  /** Asks for the user's role again, since a command may have changed it. */
  async refresh() {
    const before = session.current();
    if (!before) return;
    const [{ value: now }] = await Promise.allSettled([get("session")]);
    if (now && now.role !== before.role && session.current()?.token === before.token) {
      localStorage.setItem(SESSION, JSON.stringify({ ...before, ...now }));
      dispatchEvent(new Event("galena:role"));
    }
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
  const token = session.current()?.token;
  const headers = {
    Authorization: authorization ?? `Bearer ${token}`,
    "Content-Type": "application/json",
    // Keeps the browser from asking for a password itself.
    "X-Requested-With": "console",
  };
  const reply = await catchNetworkError(
    fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) }),
  );
  if (reply.ok) return reply;
  if (reply.status === 401 && !authorization && token && token === session.current()?.token) clearSession(true);
  const fromProxy = { error: { code: "UNREACHABLE", message: `HTTP ${reply.status}` } };
  throw new ApiError((await reply.json().catch(() => fromProxy)).error ?? fromProxy.error);
}

function catchNetworkError(transfer, code = "UNREACHABLE") {
  return transfer.catch((cause) => {
    throw cause.name === "AbortError" ? cause : new ApiError({ code, message: "" });
  });
}

const json = async (reply) => parseJson(await catchNetworkError((await reply).text()));

export const get = (path, signal) => json(send("GET", path, { signal }));

export const post = (path, body, signal) => json(send("POST", path, { body, signal }));

export const remove = (path) => send("DELETE", path, {});

export const cubePath = (name) => `cubes/${encodeURIComponent(name)}`;

/** An answer of at most `limit` rows, with `truncated` set if there were more. */
export async function query(sql, { limit, source = false, signal }) {
  const answer = await post("query", { sql, source, max_rows: limit + 1 }, signal);
  if (answer.error) throw new ApiError(answer.error);
  return { ...answer, sql, rows: answer.rows.slice(0, limit), truncated: answer.rows.length > limit };
}

/** All rows of a statement as a file, in the format "csv" or "xlsx". */
export async function queryFile(sql, format) {
  return catchNetworkError((await send("POST", "query", { body: { sql, format } })).blob(), "BROKEN_OFF");
}
