// Silhouettes, body points and objects, drawn over the player.

import { h } from "./dom.js";
import { indexAt } from "./player.js";
import { api } from "./store.js";

const COLOURS = ["#009e73", "#d55e00", "#0072b2", "#cc79a7", "#e69f00"];
const OBJECT_COLOUR = "#f0e442";
const WIDTH_PX = 1100;
const NEAR_S = 0.6;
const KEPT_PAGES = 8;

export const personColour = (person) => COLOURS[(person - 1) % COLOURS.length];

export class Figures {
  canvas = h("canvas.figures");
  #pages = new Map();

  /** `caption` gives what a person does at a time. */
  constructor(player, caption) {
    Object.assign(this, { player, caption });
    player.video.after(this.canvas);
    player.addEventListener("time", () => this.draw());
  }

  show(review) {
    if (review?.name !== this.review?.name) this.#pages.clear();
    this.review = review;
    this.draw();
  }

  draw() {
    if (!this.review || !this.player.duration) return;
    const [width, height] = this.review.size;
    const scale = WIDTH_PX / Math.max(width, 1.6 * height);
    Object.assign(this.canvas, { width: width * scale, height: height * scale }); // clears it
    const context = this.canvas.getContext("2d");
    const time = this.player.frameStart;
    const place = ([x, y]) => [x * scale, y * scale];
    for (const [person, shapes] of Object.entries(this.#drawingAt(time)?.people ?? {})) {
      drawPerson(context, shapes, place, personColour(person));
      tag(context, this.caption(person, time), place(shapes.box), personColour(person), "#fff");
      if (shapes.object) drawObject(context, shapes.object, place);
    }
  }

  #drawingAt(time) {
    const page = Math.floor(time / this.review.page_s);
    const drawings = [page - 1, page, page + 1].flatMap((number) => this.#page(number));
    const index = indexAt(drawings.map(({ time_s }) => time_s), time);
    const gap = (drawing) => Math.abs(drawing.time_s - time);
    const [nearest] = drawings.slice(index, index + 2).sort((a, b) => gap(a) - gap(b));
    return nearest && gap(nearest) < NEAR_S ? nearest : null;
  }

  #page(number) {
    if (number >= 0 && !this.#pages.has(number)) {
      if (this.#pages.size > KEPT_PAGES) this.#pages.delete(this.#pages.keys().next().value);
      const page = [];
      this.#pages.set(number, page);
      api("GET", `videos/${this.player.id}/people/${number}`).then(
        (drawings) => {
          page.push(...drawings);
          this.draw();
        },
        () => {}, // the header tells of a server that is gone
      );
    }
    return this.#pages.get(number) ?? [];
  }
}

function drawPerson(context, { outlines, limbs }, place, colour) {
  const [body, bones, points] = [new Path2D(), new Path2D(), new Path2D()];
  for (const outline of outlines) {
    outline.forEach((corner, i) => body[i ? "lineTo" : "moveTo"](...place(corner)));
    body.closePath();
  }
  for (const limb of limbs) {
    limb.forEach((point, i) => {
      if (!point) return;
      const [x, y] = place(point);
      bones[limb[i - 1] ? "lineTo" : "moveTo"](x, y);
      points.moveTo(x + 6, y);
      points.arc(x, y, 6, 0, 2 * Math.PI);
    });
  }
  Object.assign(context, { fillStyle: `${colour}55`, strokeStyle: colour, lineWidth: 2.5 });
  context.fill(body, "evenodd");
  context.stroke(body);
  Object.assign(context, { fillStyle: colour, strokeStyle: "#fff" });
  context.stroke(bones);
  context.fill(points);
  context.stroke(points);
}

function drawObject(context, { name, box }, place) {
  const [[left, top], [right, bottom]] = [place(box), place(box.slice(2))];
  context.strokeStyle = OBJECT_COLOUR;
  context.strokeRect(left, top, right - left, bottom - top);
  tag(context, name, [left, top], OBJECT_COLOUR, "#000");
}

function tag(context, text, [x, y], fill, ink) {
  context.font = "600 22px system-ui, sans-serif";
  const width = context.measureText(text).width + 16;
  const [left, top] = [Math.max(Math.min(x, context.canvas.width - width), 0), Math.max(y - 36, 0)];
  context.fillStyle = fill;
  context.fillRect(left, top, width, 32);
  context.fillStyle = ink;
  context.fillText(text, left + 8, top + 24);
}
