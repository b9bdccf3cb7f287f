// What is on show, and what each button does. The server holds everything that must last.

import "./classes.js";
import { $, answerOf, api, clipped, element, endOf, percent, rounded, say, showError } from "./dom.js";
import { showFinding } from "./finding.js";
import { isTooSoon, startLook, withKeyCap } from "./keys.js";
import { showListing } from "./listing.js";
import { saveDraft, showNotes } from "./notes.js";
import { showNotices, showSidebar } from "./sidebar.js";
import { showSignal, togglePlayback } from "./signal.js";
import { action, change, load, store } from "./store.js";

const CLASS_KEYS = "1234567890abdfhijkoqrtwxyz"; // every digit and letter that is no command
let sawGuess = false;

async function show(recording) {
  if (recording?.id !== store.shown?.id) {
    sawGuess = false;
    $("#guess").hidden = true;
  }
  store.shown = recording;
  $("#recording").hidden = !recording;
  $("#finished").hidden = Boolean(recording);
  const views = recording && (await showSignal(recording.id)); // first, so that name and plots always match
  $("#title").replaceChildren(clipped(store.state.title));
  document.title = `${store.state.title} · bearinglab`;
  showAnswers(store);
  showNotes(recording);
  showFinding(views?.finding);
  showNotices(store.state.notices);
  showSidebar(store.state, open);
  if (recording) showHeading(store, views);
}

function showHeading({ state, shown }, views) {
  $("#name").textContent = shown.name;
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
    views && (views.rpm ? `${Math.round(views.rpm)} rpm (${views.rpm_source})` : "speed unknown"),
    shown.load && `load ${shown.load}`,
  ].filter(Boolean).join(" · ");
}

function showAnswers({ state, shown }) {
  const buttons = state.classes.map(({ name, count }, index) => {
    const properties = { disabled: !shown, ariaPressed: name === shown?.label, onclick: () => answer(name) };
    const button = element("button", properties, element("span", {}, name), element("small", { title: "Labelled so far" }, count));
    if (CLASS_KEYS[index]) button.dataset.key = CLASS_KEYS[index];
    return withKeyCap(button);
  });
  $("#classes").replaceChildren(...buttons);
  $("#skip").disabled = !shown;
  $("#undo").disabled = !state.undo;
}

const showById = async (id) => show(await api(`recordings/${id}`));

/** Catches up with other tabs, and stays on the recording. */
store.refresh = async () => {
  await load("state");
  await (store.shown ? showById(store.shown.id) : show(store.state.query));
};

const answer = action(async (label) => {
  if (isTooSoon()) return;
  const { id, name, answer_id } = store.shown;
  // The note goes first, so that the next undo takes back the answer.
  const withNote = await saveDraft();
  say(withNote ? "Saved the note" : "");
  await change(`recordings/${id}/answer`, { label, skip: !label, replaces: answer_id, saw_guess: sawGuess });
  const done = label ? `Saved ${endOf(name)} as ${endOf(label)}` : `Skipped ${endOf(name)}`;
  say(withNote ? `${done}, with the note that you typed` : done);
  await show(store.state.query);
  startLook();
});

const open = action(async (id, options) => {
  await (id ? showById(id) : show(store.state.query));
  sawGuess ||= Boolean(options?.sawGuess);
});

$("#skip").onclick = () => answer(null);
$("#back").onclick = () => open(null);
$("#play").onclick = togglePlayback;
$("#list").onclick = action(() => showListing(open));

$("#undo").onclick = action(async () => {
  const { id, kind, text, subject, digest, name } = store.state.undo;
  await change("undo", { event: id });
  const what = { class: "addition", rename: "renaming", remove: "removal", correction: "corrected note" }[kind] ?? kind;
  say(`Took back the ${what} of ${endOf(name ?? subject ?? text)}`);
  await (digest ? showById(digest) : store.refresh());
});

$("#reveal").onclick = action(async () => {
  if (!$("#guess").hidden) return void ($("#guess").hidden = true);
  const { ranked, unlike } = await api(`recordings/${store.shown.id}/guess`);
  const chips = ranked.slice(0, 4).map((each) => element("span", { className: "chip" }, `${each.name} ${percent(each.probability)}`));
  if (unlike) chips.push("Unlike any labelled recording.");
  $("#guess").replaceChildren(...(ranked.length ? chips : ["No guess until two classes have a label."]));
  $("#guess").hidden = false;
  sawGuess = true;
});

$("#export").onclick = action(async () => {
  say("Exporting…");
  const lines = Object.entries(await api("export", {}).finally(() => say("")));
  if ($("#note").value.trim()) say("The note that you typed is not saved or exported yet");
  $("#exported dl").replaceChildren(...lines.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
  await store.refresh();
  $("#exported").showModal();
});

document.querySelectorAll("dialog").forEach((dialog) => (dialog.onclose = () => document.body.append($("#alerts"))));
// Whoever comes back to the tab learns at once if its server has gone, or now has another folder.
window.onfocus = () => api("state").catch(showError);

action(store.refresh)();
