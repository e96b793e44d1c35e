import { session } from "./base/api.js";
import { h } from "./base/dom.js";
import { applyTheme } from "./base/preferences.js";
import { currentRoute } from "./base/route.js";
import { loadTexts, t } from "./base/texts.js";
import { cubePage } from "./pages/cube.js";
import { explorePage } from "./pages/explore.js";
import { jobPage } from "./pages/job.js";
import { jobsPage } from "./pages/jobs.js";
import { loginPage } from "./pages/login.js";
import { overviewPage } from "./pages/overview.js";
import { queriesPage } from "./pages/queries.js";
import { sqlPage } from "./pages/sql.js";
import { masthead } from "./parts/masthead.js";
import { empty } from "./parts/states.js";

// A page gets its route and a signal that ends its requests and timers when the user leaves it.
const PAGES = new Map([
  ["", overviewPage],
  ["cubes", (route, signal) => (route.id ? cubePage : overviewPage)(route, signal)],
  ["explore", explorePage],
  ["sql", sqlPage],
  ["jobs", (route, signal) => (route.id ? jobPage : jobsPage)(route, signal)],
  ["queries", queriesPage],
]);

let visit = new AbortController();

function content(route, signal) {
  // Without this, JSON.parse would silently round large numbers.
  if (!JSON.rawJSON) return empty(t("app.oldBrowser"), t("app.oldBrowserHint"));
  if (!session.current()) return loginPage();
  return PAGES.get(route.page)?.(route, signal) ?? empty(t("app.noPage"), h("a", { href: "#/" }, t("app.toOverview")));
}

function show() {
  visit.abort();
  visit = new AbortController();
  const route = currentRoute();
  const main = h("main", { tabindex: -1 }, content(route, visit.signal));
  const skip = h("button.skip", { onclick: () => main.focus() }, t("app.skip"));
  document.body.replaceChildren(skip, masthead(route), main, h("div#toasts", { role: "status" }));
  document.title = [main.querySelector("h1")?.textContent, "Galena"].filter(Boolean).join(" · ");
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

applyTheme();
await loadTexts();
addEventListener("hashchange", show);
addEventListener("galena:session", show);
addEventListener("galena:language", () => loadTexts().then(show));
show();
