// The server's latest state, the recording on show, and the one action that may be under way.

import { api, belongTo, showError } from "./dom.js";

export const store = { state: null, shown: null, refresh: null };
let busy = false;

/** One action at a time: a key pressed meanwhile would answer for a recording not yet seen. */
export const action = (work) => async (...given) => {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  showError(null);
  await work(...given).catch(showError);
  document.body.ariaBusy = busy = false;
};

/** Every action's reply is the new state. */
export async function load(path, body) {
  store.state = await api(path, body);
  belongTo(store.state.folder_id);
}

/** A refusal often means that another tab has changed something, so the page catches up. */
export async function change(path, body) {
  try {
    await load(path, body);
  } catch (error) {
    await store.refresh().catch(() => {});
    throw error;
  }
}
