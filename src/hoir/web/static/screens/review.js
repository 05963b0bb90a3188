// Watching what the model found in a recording, and correcting it, the least sure first.

import { chip, classButtons, nameOf } from "../classes.js";
import { cueBars } from "../cues.js";
import { button, count, fill, h, kbd, paged, percent, span } from "../dom.js";
import { Editor, keyHelp, subjectBox, videoPicker } from "../editor.js";
import { Figures } from "../figures.js";
import { jobStatus } from "../jobs.js";
import { isEvent } from "../lanes.js";
import { isOpen, send, store, videoOf } from "../store.js";
import { training } from "./train.js";
import { noVideos } from "./videos.js";

export let reviewedLast;

export function reviewScreen(signal, askedId) {
  const { videos } = store.project;
  const likely = videos.findLast(({ labels, is_reviewed }) => is_reviewed || !Object.keys(labels).length);
  const id = (videoOf(askedId) ?? videoOf(reviewedLast) ?? likely ?? videos[0])?.id;
  if (!id) return noVideos();
  reviewedLast = id;

  const keys = {
    Enter: () => editor.act(() => editor.selected && (isEvent(editor.selected) ? settle({}) : go(0))),
    Delete: () => editor.act(discard),
    i: () => editor.trim("start_s", editor.player.frameStart),
    o: () => editor.trim("end_s", editor.player.frameEnd),
    b: () => editor.act(() => go(-1)),
    n: () => editor.act(() => go(1)),
  };
  const choose = (label) => editor.act(() => editor.selected && settle({ label }));
  const itemsOf = ({ labels, events }) => [...events, ...labels];
  const editor = new Editor(signal, id, { keys, choose, itemsOf });
  const figures = new Figures(editor.player, caption);
  let queue = [];
  let place = 0; // in the queue, of the event that was last selected
  let shownReview;

  function go(way) {
    const next = place + (editor.selected && isEvent(editor.selected) ? way : Math.min(way, 0));
    editor.visit(queue[Math.max(Math.min(next, queue.length - 1), 0)]);
  }

  async function settle(changes) {
    const wasEvent = isEvent(editor.selected);
    await editor.amend(changes);
    if (wasEvent) go(0);
  }

  /** A deleted event teaches that nothing happens there. A deleted label is simply gone. */
  function discard() {
    const item = editor.selected;
    if (!item) return undefined;
    return isEvent(item) ? settle({ label: "", object: null }) : editor.change([item], []);
  }

  function caption(person, time) {
    const doing = editor.items.findLast((item) => (item.person ?? person) === person
      && item.start_s <= time + 1e-3 && time < (item.end_s ?? Infinity));
    const words = doing?.label && [doing.label, doing.object].filter(Boolean).join(", ");
    return words ? `${person}: ${words}` : person;
  }

  const find = button("", "", () => send("POST", "jobs/review", { video: id }));
  const finding = jobStatus(signal, (job) => job.kind === "review" && job.video === id, (job) => {
    find.disabled = Boolean(job && isOpen(job));
  });
  const { train, status } = training(signal, "", "Retrain");
  const [summary, details, list] = [h("p.muted"), h("div.stack"), h("div.list")];
  const relabel = h("details", {}, h("summary", {}, "Relabel"), h("div.stack", {}, classButtons(signal, choose)));
  const selection = h("div.panel", {}, details, relabel);
  const waiting = h("div.panel", {}, h("h3", {}, "To check, the least sure first"), list);
  const showRows = paged(list, 50);
  const row = (item) => button(".item", [
    chip(item.label),
    h("span.time", {}, span(item)),
    h("span.time", {}, percent(item.confidence)),
  ], () => editor.visit(item), { ariaPressed: String(item === editor.selected) });

  editor.addEventListener("change", () => {
    const { data: { events, review }, selected } = editor;
    const hasModel = Boolean(store.project.model_file);
    queue = events.toSorted((a, b) => a.confidence - b.confidence);
    if (queue.includes(selected)) place = queue.indexOf(selected);
    figures.show(review);
    fill(summary, progress(review, events, hasModel));
    find.textContent = review ? "Find again" : "Find events";
    find.classList.toggle("primary", !review || review.is_stale);
    find.hidden = !hasModel || (review && !review.is_stale);
    train.hidden = !review;
    selection.hidden = !selected;
    waiting.hidden = !queue.length;
    fill(details, selected && describe(selected, keys));
    showRows(queue, row);
    if (review?.name !== shownReview) {
      shownReview = review?.name;
      editor.visit(queue[0]);
    }
  });

  return [
    h("div.row", {}, videoPicker(signal, "review", id), subjectBox(signal, id), editor.status),
    h("div.workbench", {},
      h("div.stack", {},
        editor.element,
        keyHelp(["Enter", "accept"], ["1", "relabel"], ["I O", "trim"], ["Del", "delete"],
          ["B N", "other events"]),
      ),
      h("aside.stack", {},
        h("div.panel", {}, h("div.row", {}, summary, find, train), finding, status),
        selection,
        waiting,
      ),
    ),
  ];
}

function progress(review, events, hasModel) {
  if (!hasModel && !review) return ["There is no model yet. ", h("a", { href: "#/train" }, "Train one"), " first."];
  if (!review) return "The model has not watched this video yet.";
  const stale = review.is_stale ? " The model is newer than these." : "";
  if (!review.found) return `No events were found.${stale}`;
  const left = events.length ? `${events.length.toLocaleString("en")} to check` : "all checked";
  return `${count(review.found, "event")}, ${left}.${stale}`;
}

function describe(item, keys) {
  const who = item.person && (/^\d+$/.test(item.person) ? `Person ${item.person}` : item.person);
  const sure = isEvent(item) ? `${percent(item.confidence)} sure` : "Your label";
  return [
    h("div.row.tight", {}, chip(item.label, nameOf(item.label)), h("span.grow"), h("b.time", {}, sure)),
    h("p.muted", {}, [who, item.object && `with ${item.object}`, span(item)].filter(Boolean).join(", ")),
    item.cues && cueBars(item.cues),
    h("div.row.actions", {},
      button(".primary", isEvent(item) ? "Accept" : "Next", keys.Enter, { title: "Enter" }),
      button("", "Delete", keys.Delete, { title: "Del" }),
      button("", ["Start ", kbd("I")], keys.i, { title: "Start it at this frame" }),
      button("", ["End ", kbd("O")], keys.o, { title: "End it with this frame" }),
    ),
  ];
}
