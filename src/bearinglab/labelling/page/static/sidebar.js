// Progress, advice on stopping, doubts and the latest answers.

import { $, answerOf, clipped, colour, element, inBackground, percent } from "./dom.js";
import { axis, fitted } from "/plots/plot.js";

const line = (name) => ({ stroke: colour(name), width: 1.5, points: { show: false } });
const settling = fitted($("#settling"), {
  padding: [8, 8, 0, 0],
  cursor: { show: false },
  scales: { x: { time: false }, y: { range: [0, 1] } },
  series: [{}, line("changed"), line("uncertain")],
  axes: [
    axis({ size: 22, space: 36, incrs: [1, 2, 5, 10, 20, 50, 100, 1000] }),
    axis({ size: 38, splits: [0, 0.5, 1], values: (_, shares) => shares.map(percent) }),
  ],
});
let doubtsTimer, doubtsPending = Promise.resolve();

export function showSidebar(state, open) {
  const labelled = state.classes.reduce((sum, each) => sum + each.count, 0);
  const skipped = state.skipped ? `, ${state.skipped} skipped` : "";
  $("#progress").replaceChildren(element("strong", {}, labelled), ` of ${state.recordings} labelled${skipped}`);
  Object.assign($("#bar"), { max: state.recordings, value: labelled + state.skipped });
  $("#advice").classList.toggle("stop", state.advice.stop);
  $("#advice strong").textContent = state.advice.headline;
  $("#advice p").textContent = state.advice.detail;

  const hasModel = state.classes.filter((each) => each.count).length > 1, last = state.settling.at(-1);
  $("#settling").hidden = $(".legend").hidden = !(hasModel && last);
  if (last) {
    settling.setData(["answers", "changed", "uncertain"].map((key) => state.settling.map((each) => each[key])));
    $("#changed").textContent = `${percent(last.changed)} of each class changed with the last label, on average`;
    $("#uncertain").textContent = `${percent(last.uncertain)} are uncertain`;
  }

  const link = (row, text) => {
    const parts = [clipped(row.name), element("span", { className: "quiet" }, text)];
    return element("li", {}, element("button", { onclick: () => open(row.id) }, ...parts));
  };
  $("#recent").replaceChildren(...state.recent.map((row) => link(row, answerOf(row))));

  // Doubts take many fits, so they wait for a pause, and for the last request to end.
  clearTimeout(doubtsTimer);
  const timer = (doubtsTimer = setTimeout(() => {
    doubtsPending = doubtsPending.then(async () => {
      if (timer !== doubtsTimer) return;
      const doubts = await inBackground("doubts").catch(() => []);
      const text = (row) => `${row.label} → ${row.suggested} ${percent(row.probability)}`;
      $("#doubts").replaceChildren(...doubts.map((row) => link(row, text(row))));
    });
  }, 400));
}

export function showNotices(notices) {
  $("#notices").hidden = !notices.length;
  $("#notices summary").textContent = `${notices.length} ${notices[1] ? "notices" : "notice"} about this source`;
  $("#notices ul").replaceChildren(...notices.slice(0, 1000).map((text) => element("li", {}, text)));
}
