import { parseJson } from "./exact.js";

/** An error from the server, or a failure to reach it. */
export class ApiError extends Error {
  /** A syntax error also has a line and a column. */
  constructor({ code, message, line, column }) {
    super(message);
    Object.assign(this, { code, line, column });
  }
}

let current = null;

// Logging in or out in one tab does so in all.
const otherTabs = new BroadcastChannel("galena.session");
otherTabs.onmessage = ({ data }) => data?.user !== current?.user && setSession(data);

function setSession(user, { expired = false } = {}) {
  // A draft of one user's statement is not for the next.
  if (current && current.user !== user?.user && !expired) sessionStorage.clear();
  current = user;
  session.expired = expired;
  dispatchEvent(new Event("galena:session"));
}

/** Who is logged in. The login itself is in a cookie that scripts cannot read. */
export const session = {
  /** Whether the server ended the last session, as it does after 12 hours and when it stops. */
  expired: false,

  current: () => current,

  canOperate: () => current?.role === "operator",

  /** Asks the server whom the browser's cookie belongs to, if it has one. */
  async resume() {
    // The first release kept its token there.
    localStorage.removeItem("galena.session");
    [{ value: current = null }] = await Promise.allSettled([get("session")]);
    if (current) otherTabs.postMessage(current);
  },

  async logIn(user, password) {
    const basic = btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)));
    setSession(await json(send("POST", "login", { authorization: `Basic ${basic}` })));
    otherTabs.postMessage(current);
  },

  /** Asks for the user's role again, since a command may have changed it. */
  async refresh() {
    const before = current;
    if (!before) return;
    const [{ value: now }] = await Promise.allSettled([get("session")]);
    if (!now || current !== before) return;
    if (now.user !== before.user) setSession(now);
    else if (now.role !== before.role) {
      current = now;
      dispatchEvent(new Event("galena:role"));
    }
  },

  /** Only the server can remove the cookie, so this fails if it cannot be reached. */
  async logOut() {
    await send("DELETE", "session", {}).catch((error) => {
      if (error.code !== "UNAUTHENTICATED") throw error;
    });
    sessionStorage.clear();
    setSession(null);
    otherTabs.postMessage(null);
  },
};

async function send(method, path, { body, signal, authorization }) {
  const sentAs = current;
  const headers = {
    // Without this header, a browser would add a password that it has saved, which would count instead of the cookie.
    Authorization: authorization ?? "Cookie",
    "Content-Type": "application/json",
    // Keeps the browser from asking for a password itself.
    "X-Requested-With": "console",
  };
  const reply = await catchNetworkError(
    fetch(`api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) }),
  );
  if (reply.ok) return reply;
  if (reply.status === 401 && !authorization && sentAs && sentAs === current) setSession(null, { expired: true });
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
