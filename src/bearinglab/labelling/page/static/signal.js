// The three views of the recording on show, and its sound.

import { $, api, colour, element, rounded, showError } from "./dom.js";
import { SignalPlot } from "./plot.js";

const MARK_NAMES = { inner: "BPFI", outer: "BPFO", ball: "2×BSF", shaft: "1×" };
let id, views, zooms = 0, zoomTimer;

const fromZero = (_, low, high) => [0, 1.08 * high || 1];
const spectrumRange = (plot, low, high) =>
  $("#decibels").checked ? [Math.max(low, high - 100), high + 3] : fromZero(plot, low, high);
const waveform = new SignalPlot($("#waveform"), "s", { onZoom: fetchDetail });
const spectrum = new SignalPlot($("#spectrum"), "Hz", { range: spectrumRange });
const envelope = new SignalPlot($("#envelope"), "Hz", { range: fromZero, draw: drawMarks, top: 18 });
export const plots = { waveform, spectrum, envelope };

/** Resolves once the plots show this recording, with its views; or with none, if it cannot be read. */
export async function showSignal(wanted) {
  if (wanted === id && views) return views;
  [id, views] = [wanted, null];
  stop();
  clearTimeout(zoomTimer);
  zooms++;
  $("#plots").classList.add("stale");
  views = await api(`recordings/${id}/views`).catch(showError);
  if (!views) return null;
  waveform.show(views.waveform, [0, (views.samples - 1) / views.rate_hz], 1 / views.rate_hz);
  spectrum.show(spectrumData());
  envelope.show(views.envelope);
  const keys = Object.entries(views.marks_hz).map(([name, [hz]]) => {
    const key = element("span", {}, `┆ ${name} ${MARK_NAMES[name]} ${rounded(hz)} Hz`);
    key.style.color = colour(name === "shaft" ? "quiet" : name);
    return key;
  });
  const hint = element("span", { className: "quiet" }, "Give --rpm and --bearing to mark the fault harmonics");
  const notes = [views.found_hz.length && "▾ lines found", views.band_hz && `band ${views.band_hz.join("–")} Hz`];
  keys.push(element("span", { className: "quiet" }, notes.filter(Boolean).join(" · ")));
  $("#marks").replaceChildren(...keys, ...(views.marks_hz.inner ? [] : [hint]));
  $("#plots").classList.remove("stale");
  return views;
}

function spectrumData() {
  const [hz, amplitudes] = views.spectrum;
  return [hz, $("#decibels").checked ? amplitudes.map((each) => 20 * Math.log10(each || 1e-30)) : amplitudes];
}
$("#decibels").onchange = () => views && spectrum.replace(spectrumData());

/** The page holds only an outline of the waveform, so a zoom asks for that stretch's samples. */
function fetchDetail(min, max) {
  const zoom = ++zooms;
  clearTimeout(zoomTimer);
  zoomTimer = setTimeout(async () => {
    const stretch = `start=${Math.floor(min * views.rate_hz)}&stop=${Math.ceil(max * views.rate_hz) + 1}`;
    const detail = await api(`recordings/${id}/waveform?${stretch}`).catch(showError);
    if (detail && zoom === zooms) waveform.replace(detail);
  }, 40);
}

function drawMarks(plot) {
  const { ctx, bbox } = plot, scale = uPlot.pxRatio, numbered = [];
  ctx.save();
  Object.assign(ctx, { lineWidth: scale, font: `${10 * scale}px system-ui, sans-serif`, textAlign: "center", textBaseline: "bottom" });
  for (const [name, harmonics] of Object.entries(views?.marks_hz ?? {})) {
    ctx.strokeStyle = ctx.fillStyle = colour(name);
    ctx.setLineDash(name === "shaft" ? [scale, 3 * scale] : [4 * scale, 3 * scale]);
    harmonics.forEach((hz, index) => {
      const x = Math.round(plot.valToPos(hz, "x", true)) + 0.5;
      if (x < bbox.left || x > bbox.left + bbox.width) return;
      ctx.beginPath();
      ctx.moveTo(x, bbox.top);
      ctx.lineTo(x, bbox.top + bbox.height);
      ctx.globalAlpha = 0.45; // a mark must not pass for a peak, or hide one
      ctx.stroke();
      ctx.globalAlpha = 1;
      if (name === "shaft") return;
      // Harmonics of two faults can all but coincide; their numbers then stand side by side.
      const near = numbered.find((other) => Math.abs(other - x) < 8 * scale);
      numbered.push(near === undefined ? x : near + (x < near ? -8 : 8) * scale);
      ctx.fillText(index + 1, numbered.at(-1), bbox.top - 2 * scale);
    });
  }
  ctx.fillStyle = colour("quiet");
  for (const hz of views?.found_hz ?? []) {
    const x = plot.valToPos(hz, "x", true);
    if (x >= bbox.left && x <= bbox.left + bbox.width) ctx.fillText("▼", x, bbox.top + 10 * scale);
  }
  ctx.restore();
}

const audio = element("audio", { onended: stop });
const playhead = element("div", { id: "playhead", hidden: true });
waveform.plot.over.append(playhead, audio);

/** Plays from the left edge of the waveform. */
export async function togglePlayback() {
  if (!playhead.hidden || !views) return stop();
  const from = waveform.shown[0];
  audio.src = `/api/recordings/${id}/audio?start=${Math.floor(from * views.rate_hz)}`;
  playhead.hidden = false;
  $("#play span").textContent = "Stop";
  (function follow() {
    const left = waveform.plot.valToPos(from + audio.currentTime, "x");
    playhead.style.left = `${Math.max(0, Math.min(left, waveform.plot.over.clientWidth))}px`;
    if (!playhead.hidden) requestAnimationFrame(follow);
  })();
  await audio.play().catch((error) => {
    if (error.name === "AbortError") return; // stopped before it began
    stop();
    showError(new Error(`Cannot play this recording: ${error.message}`));
  });
}

function stop() {
  audio.pause();
  playhead.hidden = true;
  $("#play span").textContent = "Play";
}
