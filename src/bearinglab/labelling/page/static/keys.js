// Keys press the control that names them in `data-key`, and haste answers for nothing unseen.

import { $, element, say } from "./dom.js";

const LOOK_MS = 400; // shorter than any look at a recording, longer than the gap between typed letters
let lookUntil = 0;

/** After an answer, the next waits until the new recording has been on show, with no key pressed. */
export function startLook() {
  lookUntil = performance.now() + LOOK_MS;
}

export function isTooSoon() {
  if (performance.now() >= lookUntil) return false;
  say("Too quick: the recording on show has not been answered");
  return true;
}

export function withKeyCap(control) {
  const key = control.dataset.key;
  if (!key) return control;
  const cap = element("kbd", { ariaHidden: true }, key === "Escape" ? "Esc" : key.toUpperCase());
  control.ariaKeyShortcuts = key;
  control[control.matches("input") ? "after" : "prepend"](cap);
  return control;
}
document.querySelectorAll("[data-key]").forEach(withKeyCap);

document.addEventListener("keydown", (event) => {
  if (performance.now() < lookUntil) startLook();
  if (event.ctrlKey || event.metaKey || event.altKey || $("dialog[open]")) return;
  if (event.target.matches("form input")) return void (event.key === "Escape" && event.target.blur());
  // A held key must not run through the recordings, also where it presses a focused button.
  if (event.repeat) return void (event.target.matches("button") && event.key === "Enter" && event.preventDefault());
  // On some layouts the digits need Shift; their keys work without it too.
  const keys = [event.key, event.key.toLowerCase(), event.code.match(/^Digit(\d)$/)?.[1]];
  const control = [...document.querySelectorAll("[data-key]")].find((each) => keys.includes(each.dataset.key));
  if (!control?.checkVisibility()) return;
  event.preventDefault();
  control[control.matches("input") ? "focus" : "click"]();
});

// The next recording arrives before the second half of a double click does.
document.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button:not(.tools *)") && event.stopPropagation(), true);
document.addEventListener("submit", (event) => event.target.method === "dialog" || event.preventDefault());
