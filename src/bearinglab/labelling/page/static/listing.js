// The table of all recordings, with the model's predictions on request.

import { $, answerOf, api, element, percent, showError } from "./dom.js";

const MOST_ROWS = 500;
let rows = [], open, requests = 0;

export async function showListing(onOpen) {
  open = onOpen;
  await load();
  $("#listing").showModal();
}

async function load() {
  const request = ++requests;
  $("#listed").textContent = "Working…";
  const loaded = await api(`recordings?predictions=${$("#predictions").checked}`);
  if (request !== requests) return;
  rows = loaded;
  render();
}

function render() {
  const wanted = $("#filter").value.toLowerCase();
  const matches = (row) => [row.name, answerOf(row), row.predicted].some((text) => text?.toLowerCase().includes(wanted));
  const found = rows.filter(matches), predicted = Boolean(rows[0].predicted);
  $("#listing table").classList.toggle("predicted", predicted);
  $("#listing tbody").replaceChildren(...found.slice(0, MOST_ROWS).map(tableRow));
  const cut = found.length > MOST_ROWS ? `; the first ${MOST_ROWS} are shown` : "";
  const early = $("#predictions").checked && !predicted ? " Predictions need labels of two classes." : "";
  $("#listed").textContent = `${found.length} of ${rows.length} recordings${cut}.${early}`;
}

function tableRow(row) {
  const onclick = () => {
    $("#listing").close();
    open(row.id, { sawGuess: Boolean(row.predicted) });
  };
  const guess = row.predicted ? [row.predicted, percent(row.probability) + (row.unlike ? ", unlike any labelled" : "")] : ["", ""];
  const cells = [element("button", { onclick }, row.name), answerOf(row), ...guess];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

$("#filter").oninput = render;
$("#predictions").onchange = () =>
  load().catch((error) => {
    $("#listing").close();
    showError(error);
  });
