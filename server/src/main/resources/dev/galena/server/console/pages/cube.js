import { ApiError, cubePath, get, session } from "../base/api.js";
import { floor, rangeOf, span } from "../base/calendar.js";
import { fill, h } from "../base/dom.js";
import { cubeHref, href, updateAddress } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { proposeJob } from "../cube/actions.js";
import { cubeWarnings, failureStands } from "../cube/attention.js";
import { healthBadge, healthStats } from "../cube/health.js";
import { cubeHistory } from "../cube/history.js";
import { lattice } from "../cube/lattice.js";
import { cubeMarks, STATES } from "../cube/marks.js";
import { segmentList } from "../cube/segments.js";
import { starSchema } from "../cube/star.js";
import { legend, Timeline } from "../cube/timeline.js";
import { rangeToolbar } from "../cube/toolbar.js";
import { isActive, jobBadge, jobControl, jobLink, jobProgress, listJobs } from "../parts/jobs.js";
import { empty, errorNotice, live } from "../parts/states.js";
import { card, pageHeader, tabs } from "../parts/widgets.js";

const TABS = ["segments", "model", "cuboids", "history"];
const LIMITED_TABS = ["segments", "model"];

function selectionIn(parameters, grain) {
  const { start, end } = span({ from: parameters.get("from") ?? "", to: parameters.get("to") ?? "" });
  return floor(start, grain) < floor(end, grain) ? { start: floor(start, grain), end: floor(end, grain) } : null;
}

const jobLine = (job, refresh) =>
  h(
    "div.stack",
    h(
      "div.row.job",
      jobBadge(job),
      jobLink(job),
      h("span.grow", job.status === "running" && jobProgress(job)),
      jobControl(job, refresh),
    ),
    job.error && errorNotice(job.error),
  );

/** The cube, or if it cannot be compared with its source, what the warehouse holds of it and the `error`. */
async function loadCube(name, signal) {
  try {
    return await get(cubePath(name), signal);
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { ...(await get(`${cubePath(name)}/stored`, signal)), error: { code: error.code, message: error.message } };
  }
}

export function cubePage({ id: name, parameters }, signal) {
  const health = h("span");
  const description = h("p.muted.message.description");
  const attention = h("div.stack.attention");
  const key = h("div");
  const stats = h("section.card");
  const jobs = h("div.stack");
  const blank = h("div");
  const timeline = new Timeline(t("cube.timeline"), (interval) => select(interval));
  const sync = h("button", { disabled: true, onclick: () => propose("sync") }, word("job", "sync"));
  let tab = parameters.get("tab");
  let cube, selection, toolbar, details, parts, endedEarlier;

  function propose(type, range) {
    const widen = (interval) => {
      select(interval);
      propose(type, rangeOf(interval, cube.grain));
    };
    proposeJob({ cube, type, range, started: page.refresh, widen, signal });
  }

  const keepAddress = () =>
    updateAddress(
      cubeHref(name, { ...(tab !== TABS[0] && { tab }), ...(selection && rangeOf(selection, cube.grain)) }),
    );

  function select(interval, how) {
    selection = interval;
    timeline.select(interval);
    toolbar.set(interval, how);
    keepAddress();
    if (tab === "segments") details.redraw();
  }

  function openTab(chosen) {
    tab = chosen;
    keepAddress();
    if (cube.error && (tab === "model" || tab === "cuboids"))
      return empty(t("cube.needsSource"), t("overview.unreadable"));
    if (tab === "model") return starSchema(cube);
    if (tab === "cuboids") return lattice(cube);
    return tab === "history" ? cubeHistory(cube, signal) : segmentList(cube, selection, select);
  }

  function assemble() {
    selection ??= selectionIn(parameters, cube.grain);
    toolbar = rangeToolbar(cube.grain, { select, propose });
    details = tabs(
      (cube.limited ? LIMITED_TABS : TABS).map((each) => [each, t(`cube.${each}`)]),
      tab,
      openTab,
    );
    select(selection);
    sync.disabled = false;
    parts = [
      attention,
      stats,
      card(t("cube.timeline"), key, blank, timeline.element, toolbar.element, jobs),
      h("section.card", details.element),
    ];
  }

  /** The data that the open tab shows. The tab is redrawn only when this changes, so as not to disturb a reader. */
  const tabContent = ({ segments, gaps, expired, tables, dimensions, measures, cuboids }) =>
    JSON.stringify({ model: [tables, dimensions, measures], cuboids }[tab] ?? [segments, gaps, expired]);

  /**
   * Whether to show a job's failure beside the active jobs. That is for one which the user saw happen, unless a warning
   * tells of it: what a failed sync or audit leaves behind is in the cube's state.
   */
  const isNews = (job, warnings) =>
    failureStands(cube, job) &&
    !endedEarlier.has(job.id + job.ended_at) &&
    !(job.type === "audit" && job.error?.code === "STORAGE") &&
    !(job.type === "sync" && warnings.length > 0);

  function render([recentJobs, latest]) {
    const before = cube;
    cube = latest;
    if (before?.grain !== cube.grain || before.limited !== cube.limited) assemble();
    else if (tabContent(before) !== tabContent(cube)) details.redraw();
    const active = recentJobs.filter(isActive);
    const marks = cubeMarks(cube, active);
    fill(health, healthBadge(cube, active));
    // Only if it has changed, so that a refresh keeps what a reader has selected.
    if (before?.description !== cube.description) fill(description, cube.description);
    const warnings = cubeWarnings(cube, recentJobs, { sync: () => propose("sync"), started: page.refresh });
    fill(attention, warnings);
    stats.hidden = Boolean(cube.error);
    fill(stats, !cube.error && healthStats(cube));
    fill(key, legend(cube.error ? ["unchecked", "damaged", "sealed"] : STATES));
    endedEarlier ??= new Set(recentJobs.map((job) => job.id + job.ended_at));
    const shown = recentJobs.filter((job, at) => isActive(job) || (at === 0 && isNews(job, warnings)));
    fill(
      jobs,
      shown.map((job) => jobLine(job, page.refresh)),
    );
    fill(blank, marks.length === 0 && !cube.error && empty(t("cube.noRows"), t("cube.noRowsHint")));
    timeline.element.hidden = marks.length === 0;
    timeline.show(marks, cube.grain);
    return parts;
  }

  const page = live({
    // Loads the jobs first, so that the cube includes everything that the finished ones committed.
    load: async () => [await listJobs({ cube: name }, signal), await loadCube(name, signal)],
    isBusy: ([recentJobs]) => recentJobs.some(isActive),
    render,
    signal,
  });
  const header = pageHeader(
    name,
    null,
    h("a.button", { href: href("explore", { cube: name }) }, t("explore.title")),
    session.canOperate() && sync,
  );
  header.querySelector("h1").after(health, description);
  return [header, page.element];
}
