// Training, and how well the model does on people that it has not seen.

import { chip, rename } from "../classes.js";
import { cueBars } from "../cues.js";
import { attempt, button, count, empty, fill, h, paged, percent, span } from "../dom.js";
import { jobStatus } from "../jobs.js";
import { api, isOpen, send, store, videoOf, watch } from "../store.js";
import { thumbnail } from "./videos.js";

let openCell; // outlasts a visit to one of its clips

/** A button that trains, and the job's status. */
export function training(signal, name, text) {
  const start = (skip_unreadable) => () => send("POST", "jobs/train", { skip_unreadable });
  const train = button(name, text, start(false));
  const skip = button("", "Train without the unreadable videos", start(true));
  const status = jobStatus(signal, ({ kind }) => kind === "train", (job) => {
    train.disabled = Boolean(job && isOpen(job));
    skip.hidden = !job?.error?.includes("cannot be read");
  });
  return { train, status: [status, skip] };
}

export function trainScreen(signal) {
  const [classes, files, result] = [h("div"), h("p.muted.path"), h("div.stack")];
  const { train, status } = training(signal, ".primary", "Train");
  let shown;
  watch("project", signal, () => attempt(async () => {
    const { project } = store;
    fill(classes, classTable(project.classes));
    fill(files, `Labels: ${project.labels_file}`, project.model_file && `\nModel: ${project.model_file}`);
    const evaluation = await api("GET", "evaluation");
    const look = JSON.stringify([evaluation, project.model_file]);
    if (look !== shown) fill(result, figures(evaluation));
    shown = look;
  }));
  return h("div.workbench.mirrored", {},
    h("aside.panel", {}, h("h2", {}, "Classes"), classes, train, status, files),
    result,
  );
}

function classTable(classes) {
  if (!classes.length) return h("p.muted", {}, "None yet. Label stretches of two or more.");
  const title = "Rename";
  return h("table.plain", {},
    h("tr", {}, h("th"), h("th", {}, "Labels"), h("th", {}, "Subjects")),
    classes.map(({ name, labels, subjects }) => h("tr", {},
      h("td", {}, button(".quiet", chip(name), () => rename(name), { title })),
      h("td", {}, labels),
      h("td", {}, subjects),
    )),
  );
}

function figures(evaluation) {
  if (!evaluation) {
    return store.project.model_file
      ? empty("This model was trained elsewhere", "Training here replaces it in the project.")
      : empty("No model yet", "About four examples of each class are enough to start. The first "
        + "training fetches 950 MB of networks; your video never leaves this computer.");
  }
  const stale = evaluation.is_stale
    && h("p.notice.warning", {}, "The labels have changed since this training.");
  const next = h("a.button", { href: "#/review" }, "Review a recording");
  if (evaluation.untested) {
    return [stale, empty("Trained, but not tested", `${evaluation.untested}.`, next)];
  }
  const { accuracy, interval, clips, split, caveat } = evaluation;
  const cell = h("section.stack");
  return [
    stale,
    h("div.columns", {},
      h("div.panel", {},
        h("p", {}, h("b.figure", {}, percent(accuracy)), caveat ? " right" : " right on unseen people"),
        h("p.muted", {}, `Likely ${interval.map(percent).join(" to ")}. ${count(clips, "example")}; ${split}.`),
        caveat && h("p.notice.warning", {}, caveat),
        h("div", {}, next),
      ),
      h("div.panel", {}, h("h3", {}, "What it goes by"), cueBars(evaluation.cue_weights)),
    ),
    h("div.panel", {},
      h("h3", {}, "What it took each class for"),
      h("p.muted", {}, "A row for each true class. Click a number to see its clips."),
      h("div.scroll", {}, confusion(evaluation, cell)),
    ),
    cell,
  ];
}

function confusion({ classes, confusion: rows, trials }, target) {
  const table = h("table.confusion");
  const open = (label, predicted, element) => {
    const own = trials.filter((trial) => trial.label === label && trial.predicted === predicted);
    const grid = h("div.grid");
    table.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
    element.ariaPressed = "true";
    openCell = JSON.stringify([label, predicted]);
    paged(grid, 24)(own, trialCard);
    const outcome = label === predicted ? "recognised" : ["taken for ", chip(predicted)];
    fill(target, h("h3", {}, `${count(own.length, "clip")} of `, chip(label), " ", outcome), grid);
  };
  const cell = (label, number, column, total) => {
    if (!number) return h("td");
    const predicted = classes[column];
    const element = button(label === predicted ? ".right" : ".wrong", number, () => {
      open(label, predicted, element);
      target.scrollIntoView({ block: "nearest" });
    }, {
      ariaLabel: `${label} taken for ${predicted}: ${number}`,
      style: { "--share": percent(0.2 + (0.5 * number) / total) },
    });
    if (openCell === JSON.stringify([label, predicted])) open(label, predicted, element);
    return h("td", {}, element);
  };
  const heading = (name) => h("th", { title: name }, h("span.clipped", {}, name));
  return fill(table,
    h("thead", {}, h("tr", {}, h("td"), classes.map(heading))),
    h("tbody", {}, rows.map((row, index) => {
      const total = row.reduce((a, b) => a + b);
      return h("tr", {}, heading(classes[index]), row.map((n, c) => cell(classes[index], n, c, total)));
    })),
  );
}

function trialCard(trial) {
  const { video, start_s, end_s, confidence } = trial;
  return h("article.card", {},
    h("a", { href: `#/label/${video}/${start_s}` },
      thumbnail(video, `?start_s=${start_s}&end_s=${end_s ?? 0}`),
      h("b.clipped", {}, videoOf(video)?.name ?? "A removed video"),
    ),
    h("span.muted", {}, `${span(trial)}, ${percent(confidence)} sure`),
  );
}
