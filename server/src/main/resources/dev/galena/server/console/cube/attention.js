import { session } from "../base/api.js";
import { coalesce, rangesText } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { periods } from "../base/format.js";
import { message } from "../base/messages.js";
import { jobHref } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { isActive, isRepair, jobTitle, startRepair } from "../parts/jobs.js";
import { toastError } from "../parts/states.js";

// Every warning comes from the cube's state, so it lasts exactly as long as its cause. Jobs only add to one: they say
// that the cause is being dealt with, or why that failed.

export const warning = (tone, subject, text, details, action) =>
  h(`div.notice.${tone}`, h("div", h("strong", subject), " ", text, details), action);

export const detail = (text) => text && h("p.message", message(text));

const ofSegments = (cube, key) => cube.segments.flatMap((segment) => segment[key]);

/** Whether a job failed, and nothing has changed the cube since. */
export const failureStands = (cube, job) =>
  job?.status === "failed" && !(Date.parse(cube.changed_at) > Date.parse(job.ended_at));

const jobNote = (job, text) => h("p", h("a", { href: jobHref(job) }, text));

/** What the jobs that can mend a fault are doing about it, or else a button that starts one. */
function remedy(cube, jobs, label, start) {
  const active = jobs.find(isActive);
  if (active) return [jobNote(active, t("attention.underWay", { job: jobTitle(active) }))];
  const [last] = jobs;
  return [
    failureStands(cube, last) && [
      jobNote(last, t("attention.failed", { job: jobTitle(last) })),
      detail(last.error?.message),
    ],
    session.canOperate() && h("button", { onclick: start }, label),
  ];
}

function damage(cube, jobs, started) {
  const { true: repairable, false: lost } = Object.groupBy(ofSegments(cube, "damaged"), (range) => range.repairable);
  const ranges = rangesText(coalesce(repairable ?? []));
  const repair = () => startRepair(cube.name).then(started, toastError);
  const repairs = jobs.filter((job) => isRepair(job) || (job.type === "sync" && isActive(job)));
  return [
    repairable &&
      warning(
        "bad",
        cube.name,
        cube.error ? t("attention.damagedUnchecked", { ranges }) : t("attention.damaged", { ranges }),
        ...(cube.error ? [] : remedy(cube, repairs, word("job", "repair"), repair)),
      ),
    lost &&
      warning("bad", cube.name, t("attention.lost", { ranges: rangesText(coalesce(lost)) }), detail(lost[0].cause)),
  ];
}

function lag(cube, jobs, sync) {
  const vanished = coalesce(ofSegments(cube, "stale").filter(({ why }) => why === "vanished"));
  const behind = [
    cube.stale_periods > 0 && t("attention.stale", { periods: periods(cube.grain, cube.stale_periods) }),
    cube.unbuilt_periods > 0 && t("attention.unbuilt", { periods: periods(cube.grain, cube.unbuilt_periods) }),
  ].filter(Boolean);
  if (behind.length === 0) return null;
  const syncs = jobs.filter((job) => job.type === "sync");
  const [note, button] = remedy(cube, syncs, word("job", "sync"), sync);
  return warning(
    vanished.length > 0 || failureStands(cube, syncs[0]) ? "bad" : "warn",
    cube.name,
    t("attention.behind", { what: behind.join(t("app.comma")) }),
    [vanished.length > 0 && h("p", t("attention.vanished", { ranges: rangesText(vanished) })), note],
    button,
  );
}

function ignoredChanges(cube) {
  const ignored = ofSegments(cube, "ignored");
  return (
    ignored.length > 0 &&
    warning(
      "warn",
      cube.name,
      t("attention.ignored", { ranges: rangesText(coalesce(ignored)) }),
      detail(ignored[0].cause),
    )
  );
}

/** What is wrong with a cube. `jobs` are its latest, the newest first. `started` is called with a job that is started. */
export const cubeWarnings = (cube, jobs, { sync, started }) =>
  [
    cube.error && warning("bad", cube.name, word("fault", cube.error.code), detail(cube.error.message)),
    cube.segments && [damage(cube, jobs, started), lag(cube, jobs, sync), ignoredChanges(cube)],
  ]
    .flat(Infinity)
    .filter(Boolean);
