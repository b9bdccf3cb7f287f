// What `bearinglab diagnose` says about the recording on show, and the lines that it rests on.

import { $, element, percent } from "./dom.js";

const MOST_FAMILIES = 6, CLOSED = "finding closed";
const card = $("#finding");

export function showFinding(finding) {
  card.hidden = !finding;
  if (!finding) return;
  const parts = finding.faults.length ? `: ${finding.faults.join(" + ")}` : "";
  Object.assign($("#verdict"), { className: finding.status, textContent: finding.status.replace("_", " ") + parts });
  $("#grounds").textContent = finding.reason;
  $("#families").hidden = !finding.families.length;
  const isDamage = (family) => finding.faults.includes(family.source);
  const families = finding.families.toSorted((one, other) => isDamage(other) - isDamage(one));
  $("#families tbody").replaceChildren(...families.slice(0, MOST_FAMILIES).map(familyRow));
}

function familyRow({ source, frequency_hz, order, harmonics, depth }) {
  const cells = [source, frequency_hz.toFixed(1), order?.toFixed(3) ?? "", harmonics, percent(depth)];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

// Whoever wants to answer without it should not see it again after a reload.
card.open = !localStorage.getItem(CLOSED);
card.ontoggle = () => localStorage.setItem(CLOSED, card.open ? "" : "yes");
