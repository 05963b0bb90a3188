// Adding videos, and finding one among them.

import { chip } from "../classes.js";
import { button, count, empty, fill, h, inlineForm, paged, toast } from "../dom.js";
import { jobStatus } from "../jobs.js";
import { ended, send, store, watch } from "../store.js";
import { upload, uploadList } from "../uploads.js";

let sought = "";

export function videosScreen(signal) {
  const [title, grid, nothing] = [h("h2.grow"), h("div.grid"), h("div")];
  const search = h("input", { type: "search", value: sought, ariaLabel: "Search" });
  search.placeholder = "Search names, classes and subjects";
  const bar = h("div.row", {}, title, search);
  const showCards = paged(grid, 48);
  const update = () => {
    sought = search.value;
    const { videos } = store.project;
    const words = ({ name, subject, labels }) => [name, subject, ...Object.keys(labels)].join(" ");
    const found = videos.filter((v) => words(v).toLowerCase().includes(sought.toLowerCase()));
    title.textContent = (sought ? `${found.length} of ` : "") + count(videos.length, "video");
    bar.hidden = !videos.length;
    const hasLabels = ({ labels }) => Object.keys(labels).length > 0;
    showCards(found.toSorted((a, b) => hasLabels(a) - hasLabels(b)), card);
    const first = "Add a few short videos of each action, by several people if you can.";
    fill(nothing, !videos.length && empty("No videos yet", first));
  };
  search.oninput = update;
  watch("project", signal, update);
  return [adding(signal), bar, grid, nothing];
}

export const noVideos = () =>
  empty("No videos yet", "There is nothing to show until you add some.",
    h("a.button.primary", { href: "#/videos" }, "Add videos"));

export function thumbnail(id, query = "") {
  const image = h("img", { src: `api/videos/${id}/thumbnail${query}`, loading: "lazy", alt: "" });
  image.onerror = () => image.replaceWith(h("span", {}, "Cannot be read"));
  return h("div.thumbnail", {}, image);
}

function adding(signal) {
  const files = h("input", { type: "file", multiple: true, hidden: true });
  files.onchange = () => {
    upload([...files.files]);
    files.value = "";
  };
  const addFolder = async (path) => {
    const { state, result } = await ended((await send("POST", "folders", { path })).id);
    if (state === "done") toast(`Added ${count(result, "video")}.`);
  };
  const limit = `${store.project.max_upload_bytes / 1e9} GB`;
  return h("section.stack", {},
    h("div.columns", {},
      h("div.panel.drop", {},
        h("h3", {}, "Drop videos anywhere on this page"),
        h("p.muted", {}, `They are copied into the project, on this computer. Up to ${limit} each.`),
        h("div", {}, button(".primary", "Choose files", () => files.click()), files),
      ),
      h("div.panel", {},
        h("h3", {}, "Or name a folder"),
        h("p.muted", {}, "Its videos stay where they are, and are never changed."),
        inlineForm("Folder", "~/Videos/study", "Add folder", addFolder),
      ),
    ),
    uploadList,
    jobStatus(signal, ({ kind }) => kind === "folder"),
  );
}

function card({ id, name, path, subject, labels, is_reviewed }) {
  const named = Object.entries(labels);
  const remove = () => send("DELETE", `videos/${id}`);
  const title = "Take it off the list. The file stays";
  return h("article.card", {},
    h("a", { href: `#/label/${id}`, title: path }, thumbnail(id), h("b.clipped", {}, name)),
    h("div.chips", {},
      named.slice(0, 3).map(([label, n]) => chip(label, n > 1 ? `${label} × ${n}` : label)),
      named.length > 3 && h("span.muted", {}, `+${named.length - 3}`),
      !named.length && h("span.muted", {}, "No labels"),
    ),
    h("div.row.tight", {},
      h("span.muted.clipped.grow", {}, subject ?? ""),
      h("a", { href: `#/review/${id}` }, is_reviewed ? "Events" : "Review"),
      !named.length && button(".quiet", "×", remove, { ariaLabel: `Remove ${name}`, title }),
    ),
  );
}
