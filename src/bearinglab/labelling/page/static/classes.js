// Adding, renaming, merging and removing classes.

import { $, element, endOf, say } from "./dom.js";
import { action, change, store } from "./store.js";

const changeClass = action(async (kind, name, to) => {
  await change(`classes/${kind}`, { name, to });
  const done = { rename: `Renamed ${name} to ${to}`, merge: `Merged ${name} into ${to}`, remove: `Removed ${name}` };
  await store.refresh();
  showClasses(`${done[kind]}. Undo on the page takes that back.`);
});

function showClasses(message) {
  $("#class-list").replaceChildren(...store.state.classes.map(classRow));
  $("#class-names").replaceChildren(...store.state.classes.map(({ name }) => element("option", { value: name })));
  $("#class-change").textContent = message;
  $("#class-editor").showModal();
  for (const input of $("#class-list").querySelectorAll("input")) input.scrollLeft = input.scrollWidth; // long names differ at the end
}

function classRow({ name, count, healthy }) {
  const input = element("input", { className: "grow", value: name, maxLength: $("#new-class").maxLength, ariaLabel: `Name of ${name}` });
  input.setAttribute("list", "class-names");
  const submit = element("button", { disabled: true }, "Rename");
  const merges = () => input.value !== name && store.state.classes.some((each) => each.name === input.value);
  input.oninput = () => Object.assign(submit, { disabled: input.value === name, textContent: merges() ? "Merge" : "Rename" });
  const remove = element("button", { type: "button", onclick: () => changeClass("remove", name) }, "Remove");
  const facts = element("span", { className: "quiet" }, `${count} labelled${healthy ? ", no fault" : ""}`);
  const onsubmit = () => changeClass(merges() ? "merge" : "rename", name, input.value);
  return element("form", { className: "row", onsubmit }, input, facts, submit, remove);
}

$("#manage").onclick = action(async () => {
  await store.refresh();
  showClasses("");
});

// The focus stays in the field, where further typing is text and no answer.
$("#class-form").onsubmit = action(async () => {
  const name = $("#new-class").value;
  await change("classes", { name });
  $("#new-class").value = $("#new-class").value.replace(name, "");
  say(`Added the class ${endOf(name)}. Esc leaves the field`);
  await store.refresh();
});
