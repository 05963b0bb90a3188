// What labelling and reviewing share: a player, lanes, a selection, keys, and changes to undo.

import { classOfKey } from "./classes.js";
import { attempt, button, h, kbd, toast } from "./dom.js";
import { isEvent, Lanes } from "./lanes.js";
import { Player } from "./player.js";
import { api, send, store, sync, videoOf, watch } from "./store.js";

const histories = new Map(); // by video, so that undo outlasts a visit to another screen
let saving = 0;

addEventListener("beforeunload", (event) => saving && event.preventDefault());

/** Only what a label has, of a label or an event. */
export const asLabel = ({ label, start_s, end_s, person, object }) =>
  ({ label, start_s, end_s, person, object });

const isSame = (a, b) =>
  isEvent(a) === isEvent(b) && JSON.stringify(asLabel(a)) === JSON.stringify(asLabel(b));

/** It fires "change" when its items, its selection or its marks change. */
export class Editor extends EventTarget {
  data = { labels: [], events: [], review: null };
  items = [];
  selected = undefined;
  marks = {};
  #queue = Promise.resolve();

  /** `screen` has `keys` of its own, `choose(label)`, and `itemsOf(data)`. */
  constructor(signal, id, screen) {
    super();
    Object.assign(this, { id, screen });
    if (!histories.has(id)) histories.set(id, { done: [], undone: [] });
    this.history = histories.get(id);
    this.player = new Player(signal, id);
    this.lanes = new Lanes(signal, this.player, this);
    this.status = h("span.saved", { role: "status" });
    this.undoButton = button("", "Undo", () => this.undo(), { title: "Ctrl+Z" });
    this.player.controls.append(this.undoButton, ...this.lanes.zoomButtons);
    this.element = h("div.stack", {}, this.player.stage, this.player.controls, this.lanes.element);
    addEventListener("keydown", (event) => this.#press(event), { signal });
    watch("project", signal, () => this.act(() => this.#refresh()));
  }

  /** Runs after all earlier actions, so that quick keys each see the result of the last. */
  act(action) {
    this.#queue = this.#queue.then(() => attempt(action));
    return this.#queue;
  }

  select(item) {
    this.selected = item;
    if (item) this.marks = {};
    this.changed();
  }

  /** Selects it, and goes there. */
  visit(item) {
    this.select(item);
    if (!item) return;
    this.player.seek(item.start_s);
    this.lanes.reveal(item);
  }

  changed() {
    this.undoButton.disabled = !this.history.done.length;
    this.lanes.draw();
    this.dispatchEvent(new Event("change"));
  }

  /** Saves at once. Returns the first new label. */
  async change(remove, add) {
    const stored = await this.#save(remove, add);
    this.history.done.push({ remove: stored, add: remove });
    this.history.undone = [];
    await this.#refresh();
    return stored[0] && this.items.find((item) => isSame(item, stored[0]));
  }

  /** Changes the selected label, or makes a label of the selected event. */
  async amend(changes) {
    const item = this.selected;
    this.select(await this.change(isEvent(item) ? [] : [item], [{ ...item, ...changes }]));
  }

  trim(edge, time) {
    return this.act(async () => {
      if (!this.selected) return;
      const trimmed = { ...this.selected, [edge]: Number(time.toFixed(6)) };
      if (trimmed.start_s < (trimmed.end_s ?? Infinity)) return this.amend(trimmed);
      this.changed();
      toast("A stretch must end after it starts.");
    });
  }

  undo(from = "done", to = "undone") {
    return this.act(async () => {
      const step = this.history[from].pop();
      if (!step) return;
      const stored = await this.#save(step.remove, step.add);
      this.history[to].push({ remove: stored, add: step.remove });
      await this.#refresh();
    });
  }

  async #save(remove, add) {
    saving++;
    this.status.textContent = "Saving…";
    try {
      const body = { remove: remove.map(asLabel), add: add.map(asLabel) };
      const stored = await api("POST", `videos/${this.id}/labels`, body);
      this.status.textContent = "Saved";
      return stored;
    } catch (error) {
      this.status.textContent = "Not saved";
      throw error;
    } finally {
      saving--;
      sync();
    }
  }

  async #refresh() {
    if (!videoOf(this.id)) return;
    this.data = await api("GET", `videos/${this.id}`);
    this.items = this.screen.itemsOf(this.data);
    this.selected &&= this.items.find((item) => isSame(item, this.selected));
    this.lanes.update();
    this.changed();
  }

  #press(event) {
    const { player, lanes } = this;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const isPressing = event.target.closest("button, a, summary") && [" ", "Enter"].includes(key);
    if (event.target.closest("input, select") || isPressing || event.altKey) return;
    const move = (way) => () =>
      event.shiftKey ? player.seek(player.frameStart + way) : player.step(way);
    const redo = () => this.undo("undone", "done");
    const label = classOfKey(key);
    const keys = event.ctrlKey || event.metaKey
      ? { z: event.shiftKey ? redo : () => this.undo(), y: redo }
      : {
          " ": () => player.toggle(),
          ArrowLeft: move(-1),
          ArrowRight: move(1),
          "+": () => lanes.zoom(0.5),
          "=": () => lanes.zoom(0.5),
          "-": () => lanes.zoom(2),
          p: () => this.selected && player.playSpan(this.selected),
          Escape: () => {
            this.marks = {};
            this.select(undefined);
          },
          ...(label && { [key]: () => this.screen.choose(label) }),
          ...this.screen.keys,
          Backspace: this.screen.keys.Delete,
        };
    if (!keys[key]) return;
    event.preventDefault();
    if (!event.repeat || key.startsWith("Arrow")) keys[key]();
  }
}

/** A list of all videos that opens the chosen one on this screen. */
export function videoPicker(signal, screen, id) {
  const picker = h("select.picker", { ariaLabel: "Video" });
  picker.onchange = () => (location.hash = `#/${screen}/${picker.value}`);
  let known;
  watch("project", signal, () => {
    const { videos } = store.project;
    if (videos.length === known) return;
    known = videos.length;
    const folderOf = ({ path }) => path.split(/[\\/]/).at(-2);
    const names = Map.groupBy(videos, ({ name }) => name);
    picker.replaceChildren(...videos.map((video) => {
      const folder = names.get(video.name).length > 1 ? ` (${folderOf(video)})` : "";
      return h("option", { value: video.id, selected: video.id === id }, video.name + folder);
    }));
  });
  return picker;
}

export function subjectBox(signal, id) {
  const known = h("datalist", { id: "subjects" });
  const input = h("input", { placeholder: "Who is in it", maxLength: 200 });
  input.setAttribute("list", known.id);
  input.onkeydown = ({ key }) => key === "Enter" && input.blur();
  input.onchange = () =>
    attempt(() => send("PUT", `videos/${id}/subject`, { subject: input.value }));
  watch("project", signal, () => {
    const subjects = new Set(store.project.videos.map(({ subject }) => subject));
    known.replaceChildren(...[...subjects].filter(Boolean).map((value) => h("option", { value })));
    if (document.activeElement !== input) input.value = videoOf(id)?.subject ?? "";
  });
  const title = "hoir tests itself on subjects that it has not seen";
  return h("label.row.tight.subject", { title }, "Subject", input, known);
}

export function keyHelp(...own) {
  const shared = [["Space", "play"], ["← →", "a frame; with Shift, a second"]];
  const rows = [...shared, ...own, ["P", "play the selection"], ["Ctrl+Z", "undo"]];
  return h("p.keys", {}, rows.map(([keys, what]) => h("span", {}, keys.split(" ").map(kbd), what)));
}
