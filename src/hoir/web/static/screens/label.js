// Labelling stretches of one video with the keyboard.

import { chip, classButtons } from "../classes.js";
import { button, clock, count, h, kbd, paged, span, toast } from "../dom.js";
import { Editor, keyHelp, subjectBox, videoPicker } from "../editor.js";
import { store, videoOf } from "../store.js";
import { noVideos } from "./videos.js";

const WHOLE_CLIP_S = 20; // a key with no marks labels the whole of a clip up to so long

let latest;

export function labelScreen(signal, askedId, startS) {
  const id = (videoOf(askedId) ?? videoOf(latest) ?? store.project.videos[0])?.id;
  if (!id) return noVideos();
  latest = id;
  const keys = {
    i: () => mark("start", "start_s", player.frameStart),
    o: () => mark("end", "end_s", player.frameEnd),
    Delete: () => editor.act(() => editor.selected && editor.change([editor.selected], [])),
    b: () => go(-1),
    n: () => go(1),
  };
  const editor = new Editor(signal, id, { keys, choose, itemsOf: ({ labels }) => labels });
  const { player } = editor;
  player.seek(Number(startS) || 0);

  function go(way) {
    const { videos } = store.project;
    const next = videos[videos.findIndex((video) => video.id === id) + way];
    if (next) location.hash = `#/label/${next.id}`;
  }

  function mark(which, edge, time) {
    if (!player.duration) return;
    if (editor.selected) return editor.trim(edge, time);
    const marks = { ...editor.marks, [which]: Number(time.toFixed(6)) };
    editor.marks = marks.start >= marks.end ? { [which]: marks[which] } : marks;
    editor.changed();
  }

  function choose(label) {
    const { marks } = editor;
    const isMarked = Object.keys(marks).length > 0;
    const [start_s, end_s] = [marks.start ?? 0, marks.end ?? Number(player.frameEnd.toFixed(6))];
    if (start_s >= end_s) return toast("A stretch must end after it starts.");
    editor.marks = {};
    return editor.act(async () => {
      if (isMarked) {
        return editor.change([], [{ label, start_s, end_s }]).catch((error) => {
          editor.marks = marks;
          throw error;
        });
      }
      if (editor.selected) return editor.amend({ label });
      const [only, ...others] = editor.items;
      const isWhole = !others.length && !only?.start_s && !only?.end_s;
      if (isWhole && (only || (player.duration && player.duration <= WHOLE_CLIP_S))) {
        return editor.change(editor.items, [{ start_s: 0, ...only, label }]);
      }
      toast("Mark a stretch first, with I and O.");
    });
  }

  const [hint, title, list] = [h("p.muted.hint"), h("h3"), h("div.list")];
  const showRows = paged(list, 100);
  const row = (item) => {
    const content = [chip(item.label), h("span.time", {}, span(item))];
    const ariaPressed = String(item === editor.selected);
    return button(".item", content, () => editor.visit(item), { ariaPressed });
  };
  const deleteButton = button("", ["Delete ", kbd("Del")], keys.Delete);
  const update = () => {
    hint.textContent = advice(editor);
    title.textContent = count(editor.items.length, "label");
    deleteButton.hidden = !editor.selected;
    showRows(editor.items, row);
  };
  editor.addEventListener("change", update);
  player.addEventListener("ready", update);

  return [
    h("div.row", {},
      videoPicker(signal, "label", id),
      button("", "Previous", keys.b, { title: "B" }),
      button("", "Next", keys.n, { title: "N" }),
      subjectBox(signal, id),
      editor.status,
    ),
    h("div.workbench", {},
      h("div.stack", {},
        editor.element,
        keyHelp(["I O", "mark in and out"], ["1", "give a class"], ["B N", "other videos"]),
      ),
      h("aside.stack", {},
        h("div.panel", {},
          h("div.row", {},
            button("", ["Mark in ", kbd("I")], keys.i),
            button("", ["Mark out ", kbd("O")], keys.o),
            deleteButton,
          ),
          hint,
          classButtons(signal, choose),
        ),
        h("div.panel", {}, title, list),
      ),
    ),
  ];
}

function advice({ marks: { start, end }, selected, player, items }) {
  if (!store.project.classes.length) return "First add a class for each action. Each gets a key.";
  if (selected) return "A class changes this label. I and O move its ends, and Esc lets it go.";
  if (end !== undefined) return `${clock(start ?? 0)} – ${clock(end)} is marked. Give it a class.`;
  if (start !== undefined) return `In at ${clock(start)}. Go to the end, and give it a class.`;
  const isShort = player.duration <= WHOLE_CLIP_S && !items.some(({ end_s }) => end_s);
  return `Mark where an action starts and ends${isShort ? ", or give the whole clip a class" : ""}.`;
}
