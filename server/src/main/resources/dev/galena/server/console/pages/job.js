import { get } from "../base/api.js";
import { fill, h } from "../base/dom.js";
import { clock, count, moment } from "../base/format.js";
import { message } from "../base/messages.js";
import { cubeHref, jobHref } from "../base/route.js";
import { t, word } from "../base/texts.js";
import { isActive, jobBadge, jobControl, jobProgress, jobTitle, timeTaken } from "../parts/jobs.js";
import { reportItems, reportTable } from "../parts/report.js";
import { errorNotice, live, notice } from "../parts/states.js";
import { card, pageHeader, stat } from "../parts/widgets.js";
import { jobListHref } from "./jobs.js";

/** A list that scrolls, and follows its end as it grows unless the user has scrolled away from there. */
function tail(selector, label) {
  const element = h(selector, { tabindex: 0, "aria-label": label });
  const show = (items) => {
    const following = element.scrollHeight - element.scrollTop - element.clientHeight < 8;
    fill(element, items.length > 0 ? items : h("li.muted", t("job.notStarted")));
    if (following) requestAnimationFrame(() => (element.scrollTop = element.scrollHeight));
  };
  return { element: card(label, null, element), show };
}

/** An audit's verdict covers only the periods that it compared. */
function auditVerdict({ checked, mismatches, stale, unverifiable }, status) {
  const isSound = status === "finished" && mismatches.length === 0 && checked > 0;
  const isComplete = stale.length + unverifiable.length === 0;
  return notice(
    isSound && isComplete ? "good" : "warn",
    t("job.checked", { n: checked }),
    isSound && [" ", t("job.sound", { n: checked })],
    stale.length > 0 && [" ", t("job.syncFirst")],
  );
}

function outcome({ result, type, status }) {
  if (!result) return null;
  const items = reportItems(result);
  const content = [
    type === "audit" && auditVerdict(result, status),
    type === "publish" && h("p", t("job.published", { path: result.path })),
    items.length > 0 && reportTable(items, "did"),
    result.source_rows_read > 0 && h("p.muted", t("job.rowsRead", { n: count(result.source_rows_read) })),
  ].filter(Boolean);
  if (content.length === 0 && status !== "finished") return null;
  return card(t("report.title"), null, content.length > 0 ? content : h("p.muted", t("job.nothingDone")));
}

export function jobPage({ id }, signal) {
  const summary = h("div.stack");
  const steps = tail("ol.lines.steps", t("job.steps"));
  const log = tail("ol.lines.log", t("job.log"));
  const parts = [summary, h("div.pair", steps.element, log.element)];
  const follow = (job) => (job.id === id ? page.refresh() : location.assign(jobHref(job)));

  function render(job) {
    fill(
      summary,
      card(
        [jobTitle(job), jobBadge(job)],
        jobControl(job, follow),
        h(
          "div.stats",
          stat(
            t("explore.cube"),
            h("a", { href: cubeHref(job.cube) }, job.cube),
            job.flags.map((flag) => word("flag", flag)).join(t("app.comma")),
          ),
          stat(t("jobs.submitter"), word("submitter", job.submitter), moment(job.submitted_at)),
          stat(t("jobs.progress"), jobProgress(job)),
          stat(t("jobs.taken"), timeTaken(job) || "–", job.ended_at && moment(job.ended_at)),
        ),
        job.waiting_for && notice("info", t("job.waiting", { what: message(job.waiting_for) })),
        job.error && errorNotice(job.error),
      ),
      outcome(job),
    );
    steps.show(
      job.steps.map((step) =>
        h("li", jobBadge(step), h("span.grow", message(step.name)), h("span.muted", timeTaken(step))),
      ),
    );
    log.show(job.log.map((line) => h("li", h("span.muted", clock(line.at)), h("span.message", message(line.text)))));
    return parts;
  }

  const page = live({ load: () => get(`jobs/${encodeURIComponent(id)}`, signal), isBusy: isActive, render, signal });
  return [pageHeader(t("jobs.job"), id, h("a.button", { href: jobListHref() }, t("jobs.all"))), page.element];
}
