// Building the page and talking to the server. Text only ever goes in as text nodes.

import { colour, element, rounded } from "/plots/plot.js";

export { colour, element, rounded };

export const $ = (selector) => document.querySelector(selector);

export const percent = (share) => `${Math.round(100 * share)}%`;
export const answerOf = (row) => row.label ?? (row.skipped ? "skipped" : "");

const PATIENCE_S = 3;
const NAME_END = 40; // characters
let folderId;

// Long names mostly differ at the end, so these cut the start.
export const endOf = (name) => (name.length > NAME_END ? `…${[...name].slice(-NAME_END).join("")}` : name);
export const clipped = (name) => element("span", { className: "clipped", title: name }, element("bdi", {}, name));

export function say(text) {
  $("#message").textContent = text;
}

/** Inside a dialog that is open, since the rest of the page then lies behind it. */
export function showError(error) {
  ($("dialog[open]") ?? document.body).append($("#alerts"));
  $("#error").textContent = error?.message ?? "";
  $("#error").hidden = !error;
}

/** From now on, a server for any other folder refuses this tab. */
export function belongTo(id) {
  folderId ??= id;
}

const overdue = new Set();

/** Says so if `reply` takes long. It is not given up, since the server may yet act on it. */
async function watched(reply) {
  const timer = setTimeout(() => {
    overdue.add(reply);
    $("#waiting").hidden = false;
  }, 1000 * PATIENCE_S);
  try {
    return await reply;
  } finally {
    clearTimeout(timer);
    overdue.delete(reply);
    $("#waiting").hidden = !overdue.size;
  }
}

/** GET, or POST if there is a body. A refusal throws the server's own message. */
async function request(path, body) {
  const headers = { "Content-Type": "application/json", ...(folderId && { "Bearinglab-Folder": folderId }) };
  let response, content;
  try {
    response = await fetch(`/api/${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
    content = await (response.headers.get("Content-Type") === "application/json" ? response.json() : response.blob());
  } catch {
    const unsaved = body ? ", so that may not have been saved" : "";
    throw new Error(`The server does not answer${unsaved}. Start bearinglab label again, then reload.`);
  }
  if (!response.ok) throw new Error(content.error ?? `The server failed (${response.status}); see its terminal.`);
  return content;
}

export const api = (path, body) => watched(request(path, body));
/** For slow work that nobody waits for. */
export const inBackground = (path) => request(path);
