// What is on show, and what each key does. The server holds everything that must last.

import { $, answerOf, api, element, percent, rounded, showError } from "./dom.js";
import { showListing } from "./listing.js";
import { showNotices, showSidebar } from "./sidebar.js";
import { showSignal, togglePlayback } from "./signal.js";

const CLASS_KEYS = "1234567890abdfhijkmoqrtvwxyz"; // every digit and letter that is no command
let state, shown, sawGuess = false, busy = false;

/** One action at a time: a key pressed meanwhile would answer for a recording not yet seen. */
const action = (work) => async (...given) => {
  if (busy) return;
  document.body.ariaBusy = busy = true;
  showError(null);
  await work(...given).catch(showError);
  document.body.ariaBusy = busy = false;
};
const say = (text) => ($("#message").textContent = text);

async function show(recording) {
  if (recording?.id !== shown?.id) {
    sawGuess = false;
    $("#guess").hidden = $("#finding").hidden = true;
  }
  shown = recording;
  $("#recording").hidden = !shown;
  $("#finished").hidden = Boolean(shown);
  const views = shown && (await showSignal(shown.id)); // first, so that name and plots always match
  showAnswers();
  showSidebar(state, open);
  if (!shown) return;
  $("#name").textContent = $("#name").title = shown.name;
  $("#status").textContent = answerOf(shown);
  $("#status").hidden = !answerOf(shown);
  $("#back").hidden = shown.id === state.query?.id;
  const unasked = answerOf(shown) ? "Choose another class to correct it." : "You chose this recording.";
  $("#reason").replaceChildren(...(shown.reason ? [element("strong", {}, "Why this one: "), shown.reason] : [unasked]));
  $("#flags").textContent = shown.flags.map((flag) => `This recording ${flag}.`).join(" ");
  $("#flags").hidden = !shown.flags.length;
  $("#facts").textContent = [
    views && `${rounded(views.samples / views.rate_hz, 3)} s`,
    `${rounded(shown.rate_hz / 1000, 5)} kHz`,
    views?.rpm && `${rounded(views.rpm)} rpm (${views.rpm_source})`,
    shown.load && `load ${shown.load}`,
  ].filter(Boolean).join(" · ");
}

function showAnswers() {
  const buttons = state.classes.map(({ name, count }, index) => {
    const properties = { disabled: !shown, ariaPressed: name === shown?.label, onclick: () => answer(name) };
    const button = element("button", properties, element("span", {}, name), element("small", { title: "Labelled so far" }, count));
    if (CLASS_KEYS[index]) button.dataset.key = CLASS_KEYS[index];
    return withKeyCap(button);
  });
  $("#classes").replaceChildren(...buttons);
  $("#skip").disabled = $("#note").disabled = !shown;
  $("#undo").disabled = !state.undo;
  $("#notes").replaceChildren(...(shown?.notes ?? []).map((text) => element("li", {}, text)));
}

const showById = async (id) => show(await api(`recordings/${id}`));

async function load(path, body) {
  state = await api(path, body);
  $("#title").textContent = state.title;
  document.title = `${state.title} · bearinglab`;
  showNotices(state.notices);
}

/** Catches up with other tabs, and stays on the recording. */
async function refresh() {
  await load("state");
  await (shown ? showById(shown.id) : show(state.query));
}

/** A note that is typed but not entered belongs to the recording that is about to go. */
async function saveNote() {
  const text = $("#note").value;
  if (shown && text.trim()) await load(`recordings/${shown.id}/notes`, { text });
  $("#note").value = "";
}

async function orRefresh(request) {
  try {
    await request;
  } catch (error) {
    await refresh().catch(() => {});
    throw error;
  }
}

const answer = action(async (label) => {
  say("");
  await saveNote();
  const { id, name, answer_id } = shown;
  await orRefresh(load(`recordings/${id}/answer`, { label, skip: !label, replaces: answer_id, saw_guess: sawGuess }));
  say(label ? `Saved ${name} as ${label}` : `Skipped ${name}`);
  await show(state.query);
});

const open = action(async (id, options) => {
  await saveNote();
  await (id ? showById(id) : show(state.query));
  sawGuess ||= Boolean(options?.sawGuess);
});

$("#skip").onclick = () => answer(null);
$("#back").onclick = () => open(null);
$("#play").onclick = togglePlayback;
$("#list").onclick = action(() => showListing(open));

$("#undo").onclick = action(async () => {
  const { id, kind, text, digest, name } = state.undo;
  await orRefresh(load("undo", { event: id }));
  say(kind === "class" ? `Removed the class ${text}` : `Took back the ${kind} of ${name}`);
  await saveNote();
  await (digest ? showById(digest) : show(shown));
});

$("#reveal").onclick = action(async () => {
  if (!$("#guess").hidden) return void ($("#guess").hidden = $("#finding").hidden = true);
  const [ranked, finding] = await Promise.all(["guess", "finding"].map((each) => api(`recordings/${shown.id}/${each}`)));
  const chips = ranked.slice(0, 4).map((each) => element("span", { className: "chip" }, `${each.name} ${percent(each.probability)}`));
  $("#guess").replaceChildren(...(chips.length ? chips : ["No guess until two classes have a label."]));
  $("#finding").replaceChildren(element("strong", {}, `From the lines alone, ${finding.status.replace("_", " ")}: `), finding.reason);
  $("#guess").hidden = $("#finding").hidden = false;
  sawGuess = true;
});

$("#export").onclick = action(async () => {
  await saveNote();
  say("Exporting…");
  const lines = Object.entries(await api("export", {}).finally(() => say("")));
  $("#exported dl").replaceChildren(...lines.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  await refresh();
  $("#exported").showModal();
});

$("#note-form").onsubmit = action(async () => {
  await saveNote();
  $("#note").blur();
  await refresh();
});

$("#class-form").onsubmit = action(async () => {
  await load("classes", { name: $("#new-class").value });
  $("#new-class").value = "";
  $("#new-class").blur();
  await show(shown);
});

function withKeyCap(control) {
  const key = control.dataset.key;
  if (!key) return control;
  const cap = element("kbd", { ariaHidden: true }, key === "Escape" ? "Esc" : key.toUpperCase());
  control.ariaKeyShortcuts = key;
  control[control.matches("input") ? "after" : "prepend"](cap);
  return control;
}
document.querySelectorAll("[data-key]").forEach(withKeyCap);

document.addEventListener("keydown", (event) => {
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
window.addEventListener("beforeunload", (event) => $("#note").value.trim() && event.preventDefault());

action(refresh)();
