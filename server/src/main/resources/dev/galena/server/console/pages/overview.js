import { get } from "../base/api.js";
import { h } from "../base/dom.js";
import { percent } from "../base/format.js";
import { cubeHref, href } from "../base/route.js";
import { t } from "../base/texts.js";
import { proposeJob } from "../cube/actions.js";
import { cubeWarnings, detail, warning } from "../cube/attention.js";
import { healthBadge, healthStats } from "../cube/health.js";
import { cubeMarks, STATES } from "../cube/marks.js";
import { legend, strip } from "../cube/timeline.js";
import { isActive, listJobs } from "../parts/jobs.js";
import { empty, live, notice } from "../parts/states.js";
import { card, pageHeader } from "../parts/widgets.js";

const POOR_HIT_RATE = 0.5;
const MIN_QUERIES_FOR_HIT_RATE = 10;

const linkButton = (address, label) => h("a.button", { href: address }, label);

function poorHitRate(cube) {
  const asked = cube.hits + cube.misses;
  return (
    asked >= MIN_QUERIES_FOR_HIT_RATE &&
    cube.hits / asked < POOR_HIT_RATE &&
    warning(
      "warn",
      cube.name,
      t("attention.misses", { share: percent(cube.misses / asked) }),
      null,
      linkButton(href("queries", { tab: "missed" }), t("attention.seeQueries")),
    )
  );
}

function cubeCard(cube, active) {
  const marks = cube.error ? [] : cubeMarks(cube, active);
  return card(
    [h("a", { href: cubeHref(cube.name) }, cube.name), healthBadge(cube, active)],
    [
      linkButton(cubeHref(cube.name), t("cube.timeline")),
      !cube.error && linkButton(href("explore", { cube: cube.name }), t("explore.title")),
    ],
    cube.description && h("p.muted.message.description", cube.description),
    cube.error ? h("p.muted", t("overview.unreadable")) : healthStats(cube),
    marks.length > 0 && strip(marks),
  );
}

export function overviewPage(route, signal) {
  const subtitle = h("span", "\u00A0");
  const sync = (cube) => proposeJob({ cube, type: "sync", started: page.refresh, signal });

  function render([jobs, project]) {
    subtitle.textContent = `${project.project} · ${project.zone}`;
    const jobsOf = (cube) => jobs.filter((job) => job.cube === cube.name);
    const attention = [
      project.refused_edit && warning("bad", "galena.yaml", t("attention.refusedEdit"), detail(project.refused_edit)),
      project.cubes.map((cube) => [
        cubeWarnings(cube, jobsOf(cube), { sync: () => sync(cube), started: page.refresh }),
        poorHitRate(cube),
      ]),
    ]
      .flat(Infinity)
      .filter(Boolean);
    if (project.cubes.length === 0)
      return [attention, empty(t("overview.noCubes"), t("overview.noCubesHint"), linkButton(href("sql"), "SQL"))];
    return [
      h(
        "section.stack.attention",
        { "aria-label": t("attention.title") },
        attention.length > 0 ? attention : notice("good", t("attention.none")),
      ),
      project.cubes.map((cube) => cubeCard(cube, jobsOf(cube).filter(isActive))),
      legend(STATES),
    ];
  }

  const page = live({
    load: async () => [await listJobs({ limit: 200 }, signal), await get("cubes", signal)],
    isBusy: ([jobs]) => jobs.some(isActive),
    render,
    signal,
  });
  return [pageHeader(t("overview.title"), subtitle), page.element];
}
