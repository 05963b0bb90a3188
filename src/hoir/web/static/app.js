// Choosing the screen from the address. A screen lives until its signal aborts.

import { fill, h } from "./dom.js";
import { DOING } from "./jobs.js";
import { exportScreen } from "./screens/export.js";
import { labelScreen } from "./screens/label.js";
import { reviewScreen } from "./screens/review.js";
import { trainScreen } from "./screens/train.js";
import { videosScreen } from "./screens/videos.js";
import { isOpen, store, sync, watch } from "./store.js";
import { upload } from "./uploads.js";

const SCREENS = new Map([
  ["videos", videosScreen],
  ["label", labelScreen],
  ["train", trainScreen],
  ["review", reviewScreen],
  ["export", exportScreen],
]);

let leaving;

function show() {
  const [, asked, ...details] = location.hash.split("/");
  const name = SCREENS.has(asked) ? asked : "videos";
  leaving?.abort();
  leaving = new AbortController();
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  fill(document.querySelector("main"), SCREENS.get(name)(leaving.signal, ...details));
}

watch("jobs", undefined, () => {
  const [job, busy, trouble] = [
    store.jobs.find(isOpen),
    document.getElementById("busy"),
    document.getElementById("trouble"),
  ];
  const doing = job ? DOING[job.kind] : "";
  if (busy.textContent !== doing) fill(busy, doing && [h("i.spinner"), doing]);
  Object.assign(trouble, { textContent: store.trouble, hidden: !store.trouble });
  if (store.project && !leaving) show();
});
addEventListener("hashchange", () => store.project && show());
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (!event.dataTransfer.files.length) return;
  location.hash = "#/videos";
  upload(event.dataTransfer.files);
});
sync();
