import { cubePath, get, post, session } from "../base/api.js";
import { rangeText } from "../base/calendar.js";
import { h } from "../base/dom.js";
import { duration } from "../base/format.js";
import { jobHref } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { confirming, IRREVERSIBLE, confirmByName, rangesAtRisk } from "./confirmation.js";
import { dialog } from "./overlays.js";
import { toastError } from "./states.js";
import { badge } from "./widgets.js";

export const isActive = (job) => job.status === "pending" || job.status === "running";

export const listJobs = async (parameters, signal) =>
  (await get(`jobs?${new URLSearchParams(parameters)}`, signal)).jobs;

export const jobTitle = (job) => [word("job", job.type), job.to && rangeText(job)].filter(Boolean).join(" ");

export const jobLink = (job) => h("a", { href: jobHref(job) }, jobTitle(job));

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

/** Cancel or Retry, whichever fits, for an operator. `done` gets the job that results. */
export function jobControl(job, done) {
  if (!session.canOperate() || job.status === "finished") return null;
  const [verb, label] = isActive(job) ? ["cancel", t("jobs.cancel")] : ["retry", t("jobs.retry")];
  const send = () => post(`jobs/${encodeURIComponent(job.id)}/${verb}`).then(done, toastError);
  const onclick = () => {
    if (verb === "cancel" || !removesData(job)) send();
    else if (coversAllRanges(job)) retryWithRanges(job, done).catch(toastError);
    else confirmRetry(job, job.confirmed, send);
  };
  return h("button", { onclick }, label);
}
