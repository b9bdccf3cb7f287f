// The notes on the recording on show. One that is typed but not entered is a draft, and stays with its recording.

import { $, element, endOf, say } from "./dom.js";
import { action, change, store } from "./store.js";

const field = $("#note"), drafts = new Map();
let owner; // the recording to which the text in the field belongs

export function showNotes(recording) {
  if (recording?.id !== owner?.id) {
    if (field.value.trim()) {
      drafts.set(owner.id, field.value);
      say(`The note typed for ${endOf(owner.name)} is not saved; it waits there`);
    }
    field.value = drafts.get(recording?.id) ?? "";
    drafts.delete(recording?.id);
  }
  owner = recording;
  field.disabled = !recording;
  $("#notes").replaceChildren(...(recording?.notes ?? []).map(noteRow));
}

/** Resolves to whether there was anything to save. */
export async function saveDraft() {
  const text = field.value;
  if (!text.trim()) return false;
  field.value = ""; // at once, since typing may go on
  await change(`recordings/${owner.id}/notes`, { text }).catch((error) => {
    field.value = text + field.value;
    throw error;
  });
  return true;
}

/** The focus ends in a field, where further typing is text and no answer. */
const correct = action(async (note, text) => {
  field.focus();
  await change(`recordings/${owner.id}/notes/correct`, { note, text });
  say(`${text.trim() ? "Corrected" : "Removed"} the note. Esc leaves the field`);
  await store.refresh();
});

function noteRow(note) {
  const edit = () => {
    const input = element("input", { value: note, maxLength: field.maxLength, ariaLabel: "Corrected note" });
    input.addEventListener("keydown", (event) => event.key === "Escape" && showNotes(owner));
    row.replaceChildren(element("form", { className: "grow", onsubmit: () => correct(note, input.value) }, input));
    input.focus();
  };
  const buttons = [element("button", { onclick: edit }, "Correct"), element("button", { onclick: () => correct(note, "") }, "Remove")];
  const row = element("li", { className: "row" }, element("span", { className: "grow" }, note), ...buttons);
  return row;
}

$("#note-form").onsubmit = action(async () => {
  if (await saveDraft()) say("Saved the note. Esc leaves the field");
  await store.refresh();
});

window.addEventListener("beforeunload", (event) => (field.value.trim() || drafts.size) && event.preventDefault());
