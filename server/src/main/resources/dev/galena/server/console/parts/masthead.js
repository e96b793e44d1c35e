import { session } from "../base/api.js";
import { h } from "../base/dom.js";
import { language, setLanguage, setTheme, theme, THEMES } from "../base/preferences.js";
import { href } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { menuButton } from "./overlays.js";
import { toastError } from "./states.js";

export function masthead(route) {
  const user = session.current();
  const here = route.page === "cubes" ? "" : route.page;
  const link = (page, label) => h("a", { href: href(page), "aria-current": page === here ? "page" : null }, label);
  const [other, otherName] = language() === "zh" ? ["en", "English"] : ["zh", "中文"];
  return h(
    "header.masthead",
    h("a.brand", { href: "#/" }, h("img", { src: "console/logo.svg", alt: "" }), "Galena"),
    user &&
      h(
        "nav",
        link("", t("overview.title")),
        link("explore", t("explore.title")),
        link("sql", "SQL"),
        link("jobs", t("jobs.title")),
        link("queries", t("queries.title")),
        session.canOperate() && link("audit-log", t("auditLog.title")),
      ),
    h(
      "div.row",
      h("button.quiet", { lang: other, onclick: () => setLanguage(other) }, otherName),
      menuButton("button.quiet", {}, t("app.theme"), () =>
        THEMES.map((name) => ({
          label: [t(`theme.${name}`), name === theme() && " ✓"],
          choose: () => setTheme(name),
        })),
      ),
      user &&
        menuButton("button.quiet.user", {}, user.user, () => [
          word("role", user.role),
          { label: t("tokens.title"), choose: () => location.assign(href("tokens")) },
          { label: t("login.out"), choose: () => session.logOut().catch(toastError) },
        ]),
    ),
  );
}
