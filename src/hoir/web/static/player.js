// A video that steps by hoir's own frames.

import { button, clock, fill, h } from "./dom.js";
import { jobStatus } from "./jobs.js";
import { api, ended } from "./store.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];
const INTO_FRAME_S = 0.001; // browsers round times, so a frame's very start may show the one before

/** The index of the last of some rising times that is not after this one. */
export function indexAt(times, time) {
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = times[middle] <= time ? [middle, high] : [low, middle - 1];
  }
  return low;
}

/** It fires "ready" once it can play, and "time" whenever another frame shows. */
export class Player extends EventTarget {
  times = [0];
  duration = 0;
  #wanted = 0;
  #until = Infinity;
  #told;

  constructor(signal, id) {
    super();
    Object.assign(this, { signal, id });
    this.video = h("video", { playsInline: true, preload: "auto", onclick: () => this.toggle() });
    this.cover = h("div.cover");
    this.stage = h("div.stage", {}, this.video, this.cover);
    this.readout = h("span.time.grow");
    const play = button(".play", "Play", () => this.toggle(), { title: "Space" });
    const speed = h("select", { ariaLabel: "Speed" }, SPEEDS.map((rate) =>
      h("option", { value: rate, selected: rate === 1 }, `${rate}×`)));
    speed.onchange = () => {
      this.video.playbackRate = speed.value;
      speed.blur();
    };
    this.controls = h("div.row", {},
      play,
      button("", "‹", () => this.step(-1), { ariaLabel: "Back a frame", title: "←" }),
      button("", "›", () => this.step(1), { ariaLabel: "On a frame", title: "→" }),
      speed,
      this.readout,
    );
    this.video.onplay = this.video.onpause = () => {
      play.textContent = this.video.paused ? "Play" : "Pause";
      this.#follow();
    };
    signal.addEventListener("abort", () => {
      this.video.removeAttribute("src"); // lets go of the connection
      this.video.load();
    });
    this.#open(false);
  }

  get frame() {
    return indexAt(this.times, this.video.currentTime + INTO_FRAME_S / 2);
  }

  get frameStart() {
    return this.times[this.frame];
  }

  get frameEnd() {
    return this.times[this.frame + 1] ?? this.duration;
  }

  seek(time) {
    this.#wanted = time;
    this.#until = Infinity;
    if (!this.duration) return;
    this.video.currentTime = this.times[indexAt(this.times, time + INTO_FRAME_S)] + INTO_FRAME_S;
    this.#tell();
  }

  step(frames) {
    this.video.pause();
    this.seek(this.times[Math.min(Math.max(this.frame + frames, 0), this.times.length - 1)]);
  }

  toggle() {
    this.#until = Infinity;
    if (this.video.paused) this.#play();
    else this.video.pause();
  }

  playSpan({ start_s, end_s }) {
    this.seek(start_s);
    this.#until = end_s ?? Infinity;
    this.#play();
  }

  #play() {
    if (this.duration) this.video.play().catch(() => {}); // a pause may come first
  }

  async #open(asCopy) {
    const prepare = () => api("POST", `videos/${this.id}/playback?as_copy=${asCopy}`);
    try {
      let playback = await prepare();
      if (playback.job) {
        const { job } = playback;
        fill(this.cover, jobStatus(this.signal, ({ id }) => id === job));
        if ((await ended(job)).state !== "done") return;
        playback = await prepare();
      }
      if (this.signal.aborted) return;
      this.video.onerror = () =>
        asCopy ? this.#refuse("This browser cannot play H.264 video.") : this.#open(true);
      this.video.onloadedmetadata = () => {
        [this.times, this.duration] = [playback.times_s, playback.duration_s];
        fill(this.cover);
        this.dispatchEvent(new Event("ready"));
        this.seek(this.#wanted);
      };
      this.video.src = `api/videos/${this.id}/play?as_copy=${asCopy}`;
    } catch (error) {
      this.#refuse(error.message);
    }
  }

  #refuse(message) {
    fill(this.cover, h("p.notice.error", { role: "alert" }, message));
  }

  #follow() {
    if (this.frameEnd >= this.#until) this.video.pause();
    this.#tell();
    if (!this.video.paused) requestAnimationFrame(() => this.#follow());
  }

  #tell() {
    if (this.frame === this.#told) return;
    this.#told = this.frame;
    this.readout.textContent = `${clock(this.frameStart)} / ${clock(this.duration)}`;
    this.dispatchEvent(new Event("time"));
  }
}
