// Showing long work: its progress, a way to cancel it, and how it ended.

import { button, fill, h } from "./dom.js";
import { isOpen, send, store, watch } from "./store.js";

export const DOING = {
  copy: "Making a copy to play",
  export: "Exporting",
  folder: "Looking for videos",
  predict: "Labelling clips",
  review: "Finding events",
  timeline: "Finding events",
  train: "Training",
};

/** The latest job that matches. `onChange` hears of it whenever its state changes. */
export function jobStatus(signal, matches, onChange = () => {}) {
  const element = h("div.job", { hidden: true });
  const [text, bar] = [h("span.clipped"), h("progress")];
  let shown;
  watch("jobs", signal, () => {
    const job = store.jobs.findLast(matches);
    const look = JSON.stringify([job?.id, job?.state, job?.warnings]);
    if (look !== shown) {
      shown = look;
      fill(element, job && parts(job, text, bar)).hidden = !element.children.length;
      onChange(job);
    }
    if (job && isOpen(job)) showProgress(job, text, bar);
  });
  return element;
}

function parts(job, text, bar) {
  const cancel = button("", "Cancel", () => send("DELETE", `jobs/${job.id}`));
  return [
    isOpen(job) && h("div.row.tight", {}, h("div.progress", {}, text, bar), cancel),
    job.state === "cancelled" && h("p.notice", {}, "Cancelled. What was done so far is reused."),
    job.error && h("p.notice.error", { role: "alert" }, `${DOING[job.kind]} failed: ${job.error}`),
    job.warnings.map((warning) => h("p.notice.warning", {}, warning)),
  ];
}

function showProgress(job, text, bar) {
  const step = job.state === "waiting" ? "Waiting for another job" : job.step || "Starting";
  const isCounted = job.total > 1;
  text.textContent = isCounted ? `${step}: ${job.done} of ${job.total}` : `${step}…`;
  if (isCounted) bar.value = job.done / job.total;
  else bar.removeAttribute("value");
}
