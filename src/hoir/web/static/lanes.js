// A ruler and a lane for each person, on a canvas, so that thousands of events cost little.

import { colourOf, nameOf } from "./classes.js";
import { button, clock, fill, h } from "./dom.js";

const RULER_PX = 22;
const LANE_PX = 34;
const GRIP_PX = 6;
const SHORTEST_VIEW_S = 0.5;
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 14400];

export const isEvent = (item) => "confidence" in item;

export class Lanes {
  #lanes = new Map();
  #start = 0;
  #length = 1;
  #trimmed = null; // the selected stretch while one of its edges is dragged

  /** The editor has `items`, `selected` and `marks`, and can `select` and `trim`. */
  constructor(signal, player, editor) {
    Object.assign(this, { player, editor });
    this.canvas = h("canvas", { role: "img", ariaLabel: "Timeline" });
    this.names = h("div.lane-names");
    this.playhead = h("div.playhead");
    this.track = h("div.track", {}, this.canvas, this.playhead);
    this.scroller = h("div.lanes", {}, this.names, this.track);
    this.pan = h("input.pan", { type: "range", step: "any", ariaLabel: "Scroll", hidden: true });
    this.pan.oninput = () => this.#view(Number(this.pan.value), this.#length);
    this.pan.onchange = () => this.pan.blur();
    this.element = h("div", {}, this.scroller, this.pan);
    this.zoomButtons = [
      button("", "−", () => this.zoom(2), { ariaLabel: "Zoom out", title: "Zoom out (−)" }),
      button("", "+", () => this.zoom(0.5), { ariaLabel: "Zoom in", title: "Zoom in (+)" }),
    ];
    this.canvas.onpointerdown = (event) => this.#press(event);
    this.canvas.onpointermove = (event) => this.#move(event);
    this.canvas.onpointerup = () => this.#release();
    this.canvas.onwheel = (event) => this.#wheel(event);
    player.addEventListener("ready", () => this.#view(0, player.duration));
    player.addEventListener("time", () => this.#follow());
    const observer = new ResizeObserver(() => this.draw());
    observer.observe(this.track);
    signal.addEventListener("abort", () => observer.disconnect());
    matchMedia("(prefers-color-scheme: dark)")
      .addEventListener("change", () => this.draw(), { signal });
  }

  /** Takes the editor's items anew. Within a lane, shorter stretches lie on top. */
  update() {
    const lengthOf = (item) => (item.end_s ?? 1e9) - item.start_s;
    const items = this.editor.items.toSorted((a, b) => lengthOf(b) - lengthOf(a));
    const lanes = [...Map.groupBy(items, ({ person }) => person ?? "")];
    lanes.sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    this.#lanes = new Map(lanes.length ? lanes : [["", []]]);
    fill(this.names, [...this.#lanes.keys()].map((person) =>
      h("div.clipped", {}, /^\d+$/.test(person) ? `Person ${person}` : person || "Labels")));
    this.draw();
  }

  /** Scrolls to an item, and zooms in if it would be too thin to see. */
  reveal(item) {
    const length = this.#end(item) - item.start_s;
    if (this.#length > 150 * length) this.#view(item.start_s - 20 * length, 40 * length);
    const top = LANE_PX * [...this.#lanes.keys()].indexOf(item.person ?? "");
    const { scrollTop, clientHeight } = this.scroller;
    if (top < scrollTop || RULER_PX + top + LANE_PX > scrollTop + clientHeight) {
      this.scroller.scrollTop = top;
    }
  }

  zoom(factor, around = this.player.frameStart) {
    const length = Math.max(this.#length * factor, SHORTEST_VIEW_S);
    this.#view(around - ((around - this.#start) * length) / this.#length, length);
  }

  draw() {
    const [width, height] = [this.track.clientWidth, RULER_PX + LANE_PX * this.#lanes.size];
    const ratio = devicePixelRatio;
    Object.assign(this.canvas, { width: width * ratio, height: height * ratio });
    this.canvas.style.height = `${height}px`;
    const context = this.canvas.getContext("2d");
    const theme = getComputedStyle(this.canvas);
    const [ink, line] = [theme.color, theme.borderTopColor];
    context.scale(ratio, ratio);
    context.font = "12px system-ui, sans-serif";
    if (!this.player.duration) return;
    this.#drawRuler(context, width, height, ink, line);
    [...this.#lanes.values()].forEach((items, row) => {
      for (const item of items) this.#drawItem(context, item, row, width, ink);
    });
    const { start, end } = this.editor.marks;
    if (start !== undefined || end !== undefined) {
      const [left, right] = [this.#x(start ?? end), this.#x(end ?? start)];
      context.fillStyle = "#e6b80044";
      context.fillRect(left, 0, right - left, height);
      context.fillStyle = "#d9a400";
      for (const x of [left, right]) context.fillRect(x - 1, 0, 2, height);
    }
    this.playhead.style.left = `${this.#x(this.player.frameStart)}px`;
  }

  #drawRuler(context, width, height, ink, line) {
    const step = TICKS_S.find((s) => (s / this.#length) * width >= 70) ?? this.#length;
    for (let tick = Math.ceil(this.#start / step); this.#x(tick * step) < width; tick++) {
      const x = Math.round(this.#x(tick * step));
      context.fillStyle = line;
      context.fillRect(x, 0, 1, height);
      context.fillStyle = ink;
      context.fillText(clock(tick * step, step < 1 ? 1 : 0), x + 4, 15);
    }
  }

  /** A label is solid, and an event that nobody has checked is pale. */
  #drawItem(context, item, row, width, ink) {
    const isSelected = item === this.editor.selected;
    const shown = (isSelected && this.#trimmed) || item;
    const left = Math.max(this.#x(shown.start_s), -4);
    const right = Math.min(this.#x(this.#end(shown)), width + 4);
    if (right < 0 || left > width) return;
    const box = [left, RULER_PX + row * LANE_PX + 4, Math.max(right - left, 1.5), LANE_PX - 8];
    const colour = colourOf(item.label);
    context.fillStyle = isEvent(item) ? `${colour}55` : colour;
    context.fillRect(...box);
    if (isSelected || (isEvent(item) && box[2] > 4)) {
      context.strokeStyle = isSelected ? ink : colour;
      context.lineWidth = isSelected ? 2.5 : 1;
      context.strokeRect(...box);
    }
    if (box[2] > 28) {
      context.save();
      context.beginPath();
      context.rect(box[0], box[1], box[2] - 3, box[3]);
      context.clip();
      context.fillStyle = isEvent(item) ? ink : "#fff";
      context.fillText(nameOf(item.label), Math.max(left, 0) + 5, box[1] + 17);
      context.restore();
    }
  }

  #x(time) {
    return ((time - this.#start) / this.#length) * this.canvas.width / devicePixelRatio;
  }

  #timeAt({ offsetX }) {
    const time = this.#start + (offsetX / this.track.clientWidth) * this.#length;
    return Math.min(Math.max(time, 0), this.player.duration);
  }

  #end(item) {
    return item.end_s ?? this.player.duration;
  }

  #view(start, length) {
    const { duration } = this.player;
    this.#length = Math.min(length, duration) || 1;
    this.#start = Math.max(Math.min(start, duration - this.#length), 0);
    const room = duration - this.#length;
    Object.assign(this.pan, { max: room, value: this.#start, hidden: room <= 0 });
    this.draw();
  }

  #follow() {
    const time = this.player.frameStart;
    const isOutside = time < this.#start || time > this.#start + this.#length;
    if (isOutside) this.#view(time - this.#length / 5, this.#length);
    this.playhead.style.left = `${this.#x(time)}px`;
  }

  #laneAt({ offsetY }) {
    return [...this.#lanes.values()][Math.floor((offsetY - RULER_PX) / LANE_PX)] ?? [];
  }

  /** The edge of the selected stretch that the pointer is on, if any. */
  #edgeAt(event) {
    const item = this.editor.selected;
    if (!this.#laneAt(event).includes(item)) return undefined;
    const [left, right] = [this.#x(item.start_s), this.#x(this.#end(item))];
    const edges = [["start_s", left], ["end_s", right]];
    const grip = Math.min(GRIP_PX, (right - left) / 3);
    return edges.find(([, x]) => Math.abs(x - event.offsetX) < grip)?.[0];
  }

  #press(event) {
    this.canvas.setPointerCapture(event.pointerId);
    this.edge = this.#edgeAt(event);
    if (this.edge) return;
    const time = this.#timeAt(event);
    const isUnder = (item) => item.start_s <= time && time <= this.#end(item);
    if (event.offsetY > RULER_PX) this.editor.select(this.#laneAt(event).findLast(isUnder));
    this.player.seek(time);
  }

  #move(event) {
    this.canvas.style.cursor = this.#trimmed || this.#edgeAt(event) ? "ew-resize" : "";
    if (!this.canvas.hasPointerCapture(event.pointerId)) return;
    this.player.seek(this.#timeAt(event));
    if (!this.edge || !this.editor.selected) return;
    const time = this.edge === "start_s" ? this.player.frameStart : this.player.frameEnd;
    this.#trimmed = { ...this.editor.selected, [this.edge]: time };
    this.draw();
  }

  #release() {
    if (this.#trimmed) this.editor.trim(this.edge, this.#trimmed[this.edge]);
    this.#trimmed = this.edge = null;
  }

  #wheel(event) {
    const across = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) {
      this.zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, this.#timeAt(event));
    } else if (across) {
      this.#view(this.#start + (across / this.track.clientWidth) * this.#length, this.#length);
    } else return;
    event.preventDefault();
  }
}
