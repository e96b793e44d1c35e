import { session } from "./base/api.js";
import { h } from "./base/dom.js";
import { applyTheme } from "./base/preferences.js";
import { currentRoute } from "./base/route.js";
import { finishSingleSignOn } from "./base/sso.js";
import { loadTexts, t } from "./base/texts.js";
import { auditLogPage } from "./pages/audit-log.js";
import { cubePage } from "./pages/cube.js";
import { explorePage } from "./pages/explore.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { loginPage } from "./pages/login.js";
import { overviewPage } from "./pages/overview.js";
import { queriesPage } from "./pages/queries.js";
import { sqlPage } from "./pages/sql.js";
import { tokensPage } from "./pages/tokens.js";
import { masthead } from "./parts/masthead.js";
import { empty } from "./parts/states.js";

const ROLE_MILLISECONDS = 3000;

// A page gets its route, a signal that ends its requests and timers when it is removed, and the visit. A page is made
// anew when the language or the user's role changes, and may keep in the visit what must outlast that.
const PAGES = new Map([
  ["", overviewPage],
  ["cubes", (route, signal) => (route.id ? cubePage : overviewPage)(route, signal)],
  ["explore", explorePage],
  ["sql", sqlPage],
  ["jobs", (route, signal) => (route.id ? jobPage : jobsPage)(route, signal)],
  ["queries", queriesPage],
  ["tokens", tokensPage],
  ["audit-log", auditLogPage],
]);

let drawing = new AbortController();
let visit;
let leave;

function content(route, signal) {
  // Without this, JSON.parse would silently round large numbers.
  if (!JSON.rawJSON) return empty(t("app.oldBrowser"), t("app.oldBrowserHint"));
  if (!session.current()) return loginPage(signal);
  return (
    PAGES.get(route.page)?.(route, signal, visit) ?? empty(t("app.noPage"), h("a", { href: "#/" }, t("app.toOverview")))
  );
}

function draw() {
  drawing.abort();
  drawing = new AbortController();
  const route = currentRoute();
  const main = h("main", { tabindex: -1 }, content(route, drawing.signal));
  const skip = h("button.skip", { onclick: () => main.focus() }, t("app.skip"));
  document.body.replaceChildren(skip, masthead(route), main, h("div#toasts", { role: "status" }));
  document.title = [main.querySelector("h1")?.textContent, "Galena"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function show() {
  leave?.();
  const controller = new AbortController();
  leave = () => controller.abort();
  visit = { signal: controller.signal };
  draw();
  session.refresh();
}

applyTheme();
finishSingleSignOn();
await Promise.all([loadTexts(), session.resume()]);
addEventListener("hashchange", show);
addEventListener("galena:session", show);
addEventListener("galena:language", () => loadTexts().then(draw));
addEventListener("galena:role", draw);
setInterval(() => document.hidden || session.refresh(), ROLE_MILLISECONDS);
show();
