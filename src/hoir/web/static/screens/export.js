// Saving events in other tools' formats.

import { button, empty, fill, h } from "../dom.js";
import { jobStatus } from "../jobs.js";
import { ended, send, store } from "../store.js";
import { reviewedLast } from "./review.js";

const FORMATS = {
  Tables: [
    ["csv", "CSV", "A row for each event"],
    ["summary", "Summary", "Totals for each person and class"],
    ["json", "JSON", "A list of events"],
    ["jsonl", "JSON Lines", "A line for each event"],
  ],
  "Other tools": [
    ["elan", "ELAN", "A tier for each person"],
    ["boris", "BORIS", "Lines to paste into an observation"],
    ["label-studio", "Label Studio", "Tasks, at 24 frames a second"],
    ["webvtt", "WebVTT", "Subtitles"],
  ],
  Pictures: [
    ["overlay", "Video", "With people and events drawn on it"],
    ["png", "PNG plot", "A lane for each person"],
    ["svg", "SVG plot", "The same, to edit"],
    ["pdf", "PDF plot", "The same, to print"],
  ],
};

export function exportScreen(signal) {
  const videos = store.project.videos.filter((v) => v.is_reviewed || Object.keys(v.labels).length);
  if (!videos.length) return empty("Nothing to export yet", "Label or review a video first.");
  const scope = h("select.picker", { ariaLabel: "Videos" },
    h("option", { value: "" }, "All videos with labels or events"),
    videos.map(({ id, name }) => h("option", { value: id, selected: id === reviewedLast }, name)),
  );
  const predictions = h("input", { type: "checkbox", checked: true });
  const saved = h("div");
  const save = async (format) => {
    fill(saved);
    const body = { format, video: scope.value || null, predictions: predictions.checked };
    const { id, state, result } = await ended((await send("POST", "jobs/export", body)).id);
    if (state !== "done") return;
    const link = h("a", { href: `api/jobs/${id}/file`, download: "" }, "Download it again");
    fill(saved, h("p.notice.path", {}, `Saved as ${result}. `, link));
    link.click();
  };
  return [
    h("div.panel", {},
      h("h2", {}, "Export"),
      h("div.row", {}, scope, h("label.row.tight", {}, predictions, "With the events that you have not checked")),
      h("p.muted", {}, "Your own labels are always in it, and have no confidence figure."),
      jobStatus(signal, ({ kind }) => kind === "export"),
      saved,
    ),
    Object.entries(FORMATS).map(([group, formats]) => h("section.stack", {},
      h("h3", {}, group),
      h("div.formats", {}, formats.map(([format, name, text]) =>
        button(".format", [h("b", {}, name), h("span.muted", {}, text)], () => save(format)))),
    )),
  ];
}
