// The three views of one channel of the recording on show, and its sound.

import { $, api, element, rounded, showError } from "./dom.js";
import { withKeyCap } from "./keys.js";
import { action } from "./store.js";
import { SignalPlot, SpectrumPlot, markKeys } from "/plots/plot.js";

let id, views, zooms = 0, plays = 0, zoomTimer;

const waveform = new SignalPlot($("#waveform"), { onZoom: fetchDetail });
const spectrum = new SpectrumPlot($("#spectrum"));
const envelope = new SpectrumPlot($("#envelope"));
export const plots = { waveform, spectrum, envelope };

/** Resolves once the plots show this recording, with its views; or with none, if it cannot be read. */
export async function showSignal(wanted, channel) {
  if (wanted === id && views && channel === undefined) return views;
  [id, views] = [wanted, null];
  stop();
  clearTimeout(zoomTimer);
  zooms++;
  $("#plots").classList.add("stale");
  views = await api(`recordings/${id}/views${channel === undefined ? "" : `?channel=${channel}`}`).catch(showError);
  showChannels();
  if (!views) return null;
  waveform.show(views.waveform, [0, (views.samples - 1) / views.rate_hz], 1 / views.rate_hz);
  spectrum.showSpectrum(views.spectrum, { rpm: views.rpm });
  envelope.showSpectrum(views.envelope, { rpm: views.rpm, marksHz: views.marks_hz, foundHz: views.found_hz });
  const keys = markKeys(views.marks_hz);
  const hint = element("span", { className: "quiet" }, `Give ${views.rpm ? "" : "--rpm and "}--bearing to mark the fault harmonics`);
  const notes = [views.found_hz.length && "▾ lines found", views.band_hz && `band ${views.band_hz.join("–")} Hz`];
  keys.push(element("span", { className: "quiet" }, notes.filter(Boolean).join(" · ")));
  $("#marks").replaceChildren(...keys, ...(views.marks_hz.inner ? [] : [hint]));
  $("#plots").classList.remove("stale");
  return views;
}

const chooseChannel = action((channel) => showSignal(id, channel));

function showChannels() {
  const channels = views?.channels ?? [];
  const buttons = channels.map(({ name, rms }, index) => {
    const level = element("small", { className: "quiet" }, `rms ${rounded(rms, 3)} ${views.units ?? ""}`);
    const button = element("button", { ariaPressed: index === views.channel, onclick: () => chooseChannel(index) }, name, level);
    if (index === (views.channel + 1) % channels.length) button.dataset.key = "v";
    return withKeyCap(button);
  });
  $("#channels").replaceChildren(element("h2", {}, "Channels"), ...buttons);
  $("#channels").hidden = channels.length < 2;
}

/** The page holds only an outline of the waveform, so a zoom asks for that stretch's samples. */
function fetchDetail(min, max) {
  const zoom = ++zooms;
  clearTimeout(zoomTimer);
  zoomTimer = setTimeout(async () => {
    const stretch = `start=${Math.floor(min * views.rate_hz)}&stop=${Math.ceil(max * views.rate_hz) + 1}&channel=${views.channel}`;
    const detail = await api(`recordings/${id}/waveform?${stretch}`).catch(showError);
    if (detail && zoom === zooms) waveform.replace(detail);
  }, 40);
}

const audio = element("audio", { onended: stop });
const playhead = element("div", { id: "playhead", hidden: true });
waveform.plot.over.append(playhead, audio);

/** Plays from the left edge of the waveform. */
export async function togglePlayback() {
  if (!playhead.hidden || !views) return stop();
  const from = waveform.shown[0], play = ++plays;
  playhead.hidden = false;
  $("#play span").textContent = "Stop";
  try {
    // Fetched apart, since the audio element would report a silent server as a bad file.
    const sound = await api(`recordings/${id}/audio?start=${Math.floor(from * views.rate_hz)}&channel=${views.channel}`);
    if (play !== plays) return;
    URL.revokeObjectURL(audio.src);
    audio.src = URL.createObjectURL(sound);
    follow(from);
    await audio.play();
  } catch (error) {
    if (play !== plays) return; // stopped before it began
    stop();
    showError(error instanceof DOMException ? new Error(`The browser cannot play sound: ${error.message}`) : error);
  }
}

function follow(from) {
  const left = waveform.plot.valToPos(from + audio.currentTime, "x");
  playhead.style.left = `${Math.max(0, Math.min(left, waveform.plot.over.clientWidth))}px`;
  if (!playhead.hidden) requestAnimationFrame(() => follow(from));
}

function stop() {
  plays++;
  audio.pause();
  playhead.hidden = true;
  $("#play span").textContent = "Play";
}
