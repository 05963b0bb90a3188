// The server, and what the page knows of it.

const BUSY_MS = 300;
const IDLE_MS = 1500;

export const store = { project: null, jobs: [], trouble: null };

const news = new EventTarget();
let syncing = Promise.resolve();
let timer;

export async function api(method, path, body) {
  const isJson = body !== undefined;
  const response = await fetch(`api/${path}`, {
    method,
    headers: isJson ? { "Content-Type": "application/json" } : {},
    body: isJson ? JSON.stringify(body) : undefined,
  }).catch(() => {
    throw new Error("hoir does not answer. Start hoir serve again; saved labels are safe.");
  });
  const content = await response.json().catch(() => ({ error: "hoir met an unexpected fault" }));
  if (!response.ok) throw new Error(content.error);
  return content;
}

/** Calls the listener now, and at each change of "project" or "jobs" until the signal aborts. */
export function watch(what, signal, listener) {
  news.addEventListener(what, listener, { signal });
  listener();
}

/** Catches up with the server, and goes on doing so. */
export function sync() {
  syncing = syncing.then(async () => {
    clearTimeout(timer);
    try {
      const { revision, jobs } = await api("GET", "state");
      const isNew = revision !== store.project?.revision;
      if (isNew) store.project = await api("GET", "project");
      Object.assign(store, { jobs, trouble: null });
      if (isNew) news.dispatchEvent(new Event("project"));
    } catch (error) {
      store.trouble = error.message;
    }
    news.dispatchEvent(new Event("jobs"));
    timer = setTimeout(sync, store.jobs.some(isOpen) ? BUSY_MS : IDLE_MS);
  });
  return syncing;
}

/** A request that changes something. */
export async function send(method, path, body) {
  try {
    return await api(method, path, body);
  } finally {
    await sync();
  }
}

export const isOpen = (job) => job.state === "waiting" || job.state === "running";

/** The job once it is over, with its result. */
export async function ended(id) {
  await sync();
  while (store.jobs.some((job) => job.id === id && isOpen(job))) {
    await new Promise((resolve) => news.addEventListener("jobs", resolve, { once: true }));
  }
  return api("GET", `jobs/${id}`);
}

export const videoOf = (id) => store.project.videos.find((video) => video.id === id);
