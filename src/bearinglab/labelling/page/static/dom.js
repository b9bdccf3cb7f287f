// Building the page and talking to the server. Text only ever goes in as text nodes.

export { colour, element, rounded } from "/plots/plot.js";

export const $ = (selector) => document.querySelector(selector);

export const percent = (share) => `${Math.round(100 * share)}%`;
export const answerOf = (row) => row.label ?? (row.skipped ? "skipped" : "");

export function showError(error) {
  $("#error").textContent = error?.message ?? "";
  $("#error").hidden = !error;
}

/** GET, or POST if there is a body. A refusal throws the server's own message. */
export async function api(path, body) {
  const headers = { "Content-Type": "application/json" };
  let response;
  try {
    response = await fetch(`/api/${path}`, body && { method: "POST", headers, body: JSON.stringify(body) });
  } catch {
    const unsaved = body ? ", so that may not have been saved" : "";
    throw new Error(`The server does not answer${unsaved}. Start bearinglab label again, then reload.`);
  }
  const content = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(content.error ?? `The server failed (${response.status}); see its terminal.`);
  return content;
}
