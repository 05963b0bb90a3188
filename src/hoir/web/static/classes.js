// Each class has a colour and a key.

import { attempt, button, fill, h, inlineForm, kbd } from "./dom.js";
import { send, store, watch } from "./store.js";

const KEYS = "1234567890qwertasdfghjklxcvm";
const COLOURS = [
  "#1f6fb5", "#c2540a", "#0b7a62", "#a23b8c", "#8a6d00", "#5b4fc4",
  "#c03546", "#2b7d91", "#5c7a14", "#8c5a3c", "#b0487a", "#44608a",
];
const BACKGROUND_COLOUR = "#6b7280";

export const nameOf = (label) => label || "nothing";

export function colourOf(label) {
  const index = store.project.classes.findIndex(({ name }) => name === label);
  return COLOURS[index % COLOURS.length] ?? BACKGROUND_COLOUR;
}

export const classOfKey = (key) =>
  key.length === 1 ? store.project.classes[KEYS.indexOf(key)]?.name : undefined;

export const chip = (label, text = nameOf(label)) =>
  h("span.chip", { title: text, style: { background: colourOf(label) } }, text);

/** A button for each class, and a box for a new one. */
export function classButtons(signal, choose) {
  const list = h("div.classes");
  watch("project", signal, () => {
    fill(list, store.project.classes.map(({ name }, index) => {
      const content = [KEYS[index] && kbd(KEYS[index]), h("span.clipped", {}, name)];
      const properties = { title: name, style: { "--colour": colourOf(name) } };
      return button(".class", content, () => choose(name), properties);
    }));
  });
  const add = (name) => send("PUT", "classes", { new: name });
  return [list, inlineForm("New class", "New class, such as drinking", "Add", add)];
}

export function rename(old) {
  const name = prompt("A new name for the class. An empty one drops a class without labels.", old);
  if (name !== null) attempt(() => send("PUT", "classes", { old, new: name }));
}
