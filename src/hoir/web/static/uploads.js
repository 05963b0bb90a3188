// Copying files into the project, one at a time, whichever screen is open.

import { button, h } from "./dom.js";
import { store, sync } from "./store.js";

export const uploadList = h("div.stack");

let queue = Promise.resolve();

export function upload(files) {
  for (const file of files) {
    const bar = h("progress", { value: 0 });
    const row = h("div.progress", {}, h("span.clipped", {}, file.name), bar);
    uploadList.append(row);
    queue = queue.then(() => put(file, bar)).then(
      () => {
        row.remove();
        sync();
      },
      (error) => {
        const close = button(".quiet", "×", () => notice.remove(), { ariaLabel: "Close" });
        const notice = h("p.notice.error.row.tight", {}, h("span.grow", {}, error.message), close);
        row.replaceWith(notice);
      },
    );
  }
}

function put(file, bar) {
  return new Promise((resolve, reject) => {
    const fail = (cause) => reject(new Error(`${file.name}: ${cause}`));
    const limit = store.project.max_upload_bytes;
    if (file.size > limit) return fail(`an upload may have ${limit / 1e9} GB; name its folder`);
    const request = new XMLHttpRequest(); // fetch tells nothing of an upload's progress
    request.open("PUT", `api/uploads?name=${encodeURIComponent(file.name)}`);
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
    request.onerror = () => fail("it could not be copied. If it is a folder, type its path");
    request.onload = () =>
      request.status < 300 ? resolve() : reject(new Error(request.response?.error));
    request.send(file);
  });
}

addEventListener("beforeunload", (event) => {
  if (uploadList.querySelector("progress")) event.preventDefault();
});
