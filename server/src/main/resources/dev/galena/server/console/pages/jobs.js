import { h } from "../base/dom.js";
import { moment } from "../base/format.js";
import { message } from "../base/messages.js";
import { cubeHref, href, updateAddress } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { isActive, jobBadge, jobControl, jobLink, jobProgress, listJobs, timeTaken } from "../parts/jobs.js";
import { empty, live } from "../parts/states.js";
import { table } from "../parts/table.js";
import { pageHeader, select } from "../parts/widgets.js";

const STATUSES = ["running", "pending", "failed", "cancelled", "finished"];
const PAGE = 50;

let lastAddress = href("jobs");

/** The list as the user last saw it. */
export const jobListHref = () => lastAddress;

export function jobsPage({ parameters }, signal) {
  let status = STATUSES.find((each) => each === parameters.get("status")) ?? "";
  let offset = /^[1-9]\d{0,3}$/.test(parameters.get("page")) ? (parameters.get("page") - 1) * PAGE : 0;
  lastAddress = location.hash;

  function turnTo(newOffset) {
    offset = newOffset;
    lastAddress = href("jobs", { ...(status && { status }), ...(offset > 0 && { page: offset / PAGE + 1 }) });
    updateAddress(lastAddress);
    page.refresh();
  }

  const turn = (label, to) => h("button", { onclick: () => turnTo(to) }, label);

  function render({ jobs }) {
    if (jobs.length === 0 && offset > 0) return empty(t("jobs.noneHere"), null, turn(t("jobs.newest"), 0));
    if (jobs.length === 0) {
      return status
        ? empty(t("jobs.noneSuch"), t("jobs.noneSuchHint"))
        : empty(t("jobs.none"), t("jobs.noneHint"), h("a.button", { href: "#/" }, t("app.toOverview")));
    }
    const columns = [
      { title: t("column.state"), kind: "tight", cell: jobBadge },
      {
        title: t("jobs.job"),
        kind: "wide",
        cell: (job) => [jobLink(job), job.error && h("div.muted.cause", message(job.error.message))],
      },
      { title: t("explore.cube"), cell: (job) => h("a", { href: cubeHref(job.cube) }, job.cube) },
      { title: t("jobs.submitter"), cell: (job) => word("submitter", job.submitter) },
      { title: t("jobs.submitted"), kind: "tight", cell: (job) => h("span.muted", moment(job.submitted_at)) },
      {
        title: t("jobs.taken"),
        kind: "number",
        cell: (job) => (job.status === "running" ? jobProgress(job) : timeTaken(job)),
      },
      { title: "", kind: "number", cell: (job) => jobControl(job, page.refresh) },
    ];
    return h(
      "section.card",
      table(t("jobs.title"), columns, jobs.slice(0, PAGE), PAGE),
      h(
        "div.more",
        offset > 0 && turn(t("jobs.newer"), offset - PAGE),
        jobs.length > PAGE && turn(t("jobs.older"), offset + PAGE),
      ),
    );
  }

  const page = live({
    load: async () => ({
      status,
      offset,
      jobs: await listJobs({ limit: PAGE + 1, offset, ...(status && { status }) }, signal),
    }),
    isBusy: ({ jobs }) => jobs.some(isActive),
    render,
    signal,
  });
  const filter = select(
    [["", t("jobs.all")], ...STATUSES.map((each) => [each, t(`status.${each}`)])],
    status,
    (chosen) => {
      status = chosen;
      turnTo(0);
    },
    { "aria-label": t("column.state") },
  );
  return [pageHeader(t("jobs.title"), t("jobs.subtitle"), filter), page.element];
}
