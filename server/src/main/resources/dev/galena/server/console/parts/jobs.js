import { cubePath, get, post, session } from "../base/api.js";
import { rangeText } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { duration } from "../base/format.js";
import { jobHref } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { confirming, IRREVERSIBLE, confirmByName, rangesAtRisk } from "./confirmation.js";
import { dialog } from "./overlays.js";
import { notice, toast, toastError } from "./states.js";
import { badge } from "./widgets.js";

const PAUSE_MILLISECONDS = 1000;

export const isActive = (job) => job.status === "pending" || job.status === "running";

export const listJobs = async (parameters, signal) =>
  (await get(`jobs?${new URLSearchParams(parameters)}`, signal)).jobs;

export const isRepair = (job) => job.type === "audit" && job.flags.includes("repair");

export const jobTitle = (job) =>
  [word("job", isRepair(job) ? "auditAndRepair" : job.type), job.to && rangeText(job)].filter(Boolean).join(" ");

export const jobLink = (job) => h("a", { href: jobHref(job) }, jobTitle(job));

export async function startJob(cubeName, type, body) {
  const job = await post(`${cubePath(cubeName)}/${type}`, body);
  toast(notice("info", t("action.started"), " ", jobLink(job)));
  return job;
}

/** Rebuilds all damage that is known, and whatever an audit of the range, or else of a sample, finds. */
export const startRepair = (cubeName, { from, to } = {}) =>
  startJob(cubeName, "audit", { repair: true, ...(to && { from, to }) });

export const jobBadge = (job) => badge(job.status, t(`status.${job.status}`));

export const jobProgress = (job) =>
  h(
    "span.row.facts",
    h("progress", { max: 100, value: job.progress, "aria-label": t("jobs.progress") }),
    `${job.progress}%`,
  );

export const timeTaken = ({ started_at, ended_at }) =>
  started_at && ended_at ? duration(Date.parse(ended_at) - Date.parse(started_at)) : "";

const coversAllRanges = (job) => job.flags.some((flag) => IRREVERSIBLE.includes(flag));

const removesData = (job) => job.type === "drop" || job.confirmed.length > 0 || coversAllRanges(job);

/** Asks again before retrying, since the user may have cancelled the job to keep the data. */
function confirmRetry(job, ranges, retry) {
  const onclick = () => {
    element.close();
    retry();
  };
  const start = h("button.danger", { disabled: true, onclick }, t("jobs.retry"));
  const element = dialog(
    `${jobTitle(job)} · ${job.cube}`,
    h("p.muted", t("jobs.retryRemoves")),
    confirmByName(job.cube, ranges, (agreed) => (start.disabled = !agreed)),
    h("footer", h("button", { autofocus: true, onclick: () => element.close() }, t("app.cancel")), start),
  );
}

/**
 * Retrying a job that names no ranges would remove whatever has vanished since. This submits a new job that names them.
 */
async function retryWithRanges(job, done) {
  const path = `${cubePath(job.cube)}/${job.type}`;
  const flags = Object.fromEntries(job.flags.map((flag) => [flag, true]));
  const body = { ...(job.to && { from: job.from, to: job.to }), ...flags };
  const ranges = rangesAtRisk(await post(path, { ...body, dry_run: true }));
  confirmRetry(job, ranges, () => post(path, confirming(body, ranges)).then(done, toastError));
}

/** An audit that found damage would only find it again. */
const foundDamage = (job) => job.type === "audit" && job.error?.code === "STORAGE" && !isRepair(job);

function controlOf(job, done) {
  const send = (verb) => post(`jobs/${encodeURIComponent(job.id)}/${verb}`).then(done, toastError);
  if (isActive(job)) return [t("jobs.cancel"), () => send("cancel")];
  if (foundDamage(job)) return [t("job.repair"), () => startRepair(job.cube, job).then(done, toastError)];
  if (!removesData(job)) return [t("jobs.retry"), () => send("retry")];
  if (coversAllRanges(job)) return [t("jobs.retry"), () => retryWithRanges(job, done).catch(toastError)];
  return [t("jobs.retry"), () => confirmRetry(job, job.confirmed, () => send("retry"))];
}

/** When each job's button may next be used, by the job's id. */
const readyAt = new Map();

/**
 * Cancel, Repair or Retry, whichever fits, for an operator. `done` gets the job that results. Using one soon puts
 * another in its place, so a second press is ignored for a moment.
 */
export function jobControl(job, done) {
  if (!session.canOperate() || job.status === "finished") return null;
  const [label, act] = controlOf(job, done);
  const button = h("button", label);
  const pause = () => {
    const left = (readyAt.get(job.id) ?? 0) - performance.now();
    button.ariaDisabled = left > 0 ? true : null;
    if (left > 0) setTimeout(pause, left);
  };
  button.onclick = ({ detail: clicks }) => {
    // The second click of a double click may also land on another job's button.
    if (button.ariaDisabled || clicks > 1) return;
    readyAt.set(job.id, performance.now() + PAUSE_MILLISECONDS);
    pause();
    act();
  };
  pause();
  return button;
}
