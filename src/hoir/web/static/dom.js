// Making elements and words. Whatever a user wrote goes in as a text node, never as markup.

/** An element from "tag.class.class", its properties and its children. */
export function h(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  const { style, ...others } = properties;
  element.classList.add(...classes);
  Object.assign(element, others);
  for (const [key, value] of Object.entries(style ?? {})) element.style.setProperty(key, value);
  return fill(element, ...children);
}

/** Replaces the children. Those that are false or missing are left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A button that shows any failure. After a click, keys go to the page again. */
export function button(name, content, action, properties = {}) {
  const onclick = (event) => {
    if (event.detail) event.currentTarget.blur();
    attempt(action);
  };
  return h(`button${name}`, { type: "button", onclick, ...properties }, content);
}

/** A text box with a button, emptied when its action succeeds. */
export function inlineForm(label, placeholder, verb, action) {
  const input = h("input", { placeholder, ariaLabel: label, required: true });
  const onsubmit = (event) => {
    event.preventDefault();
    input.blur();
    attempt(async () => {
      await action(input.value);
      input.value = "";
    });
  };
  return h("form.row.tight", { onsubmit }, input, h("button", {}, verb));
}

export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    toast(error.message, true);
  }
}

/** An error stays until it is closed. */
export function toast(message, isError = false) {
  const toasts = document.getElementById("toasts");
  const close = button(".quiet", "×", () => element.remove(), { ariaLabel: "Close" });
  const element = h(isError ? "div.toast.error" : "div.toast", {}, h("span", {}, message), close);
  const others = [...toasts.children].filter((other) => other.textContent !== element.textContent);
  fill(toasts, others.slice(-3), element);
  if (!isError) setTimeout(() => element.remove(), 4000);
}

export const empty = (title, text, ...more) =>
  h("div.empty", {}, h("h2", {}, title), h("p", {}, text), more);

export const kbd = (key) => h("kbd", {}, key);

export const percent = (share) => `${Math.round(100 * share)}%`;

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export function clock(timeS, decimals = 2) {
  const rounded = Number(timeS.toFixed(decimals));
  const seconds = (rounded % 60).toFixed(decimals).padStart(decimals ? 3 + decimals : 2, "0");
  const [hours, minutes] = [Math.floor(rounded / 3600), Math.floor(rounded / 60) % 60];
  return `${hours ? `${hours}:${String(minutes).padStart(2, "0")}` : minutes}:${seconds}`;
}

export const span = ({ start_s, end_s }) =>
  end_s ? `${clock(start_s)} – ${clock(end_s)}` : start_s ? `from ${clock(start_s)}` : "whole clip";

/** A long list that shows so many items, and more on request. */
export function paged(container, size) {
  let shown = size;
  return function show(items, draw) {
    const more = () => {
      shown += size;
      show(items, draw);
    };
    const left = items.length - shown;
    const rest = left > 0 && button(".more", `Show more (${left.toLocaleString("en")} left)`, more);
    fill(container, items.slice(0, shown).map(draw), rest);
  };
}
