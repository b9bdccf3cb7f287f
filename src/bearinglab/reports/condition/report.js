// The report's script. It follows plots/plot.js in one module, and uses its names.

const SECONDS_PER_DAY = 86400;
const scrolling = { wheelNeedsCtrl: true };
const clock = (seconds) => new Date(1000 * seconds).toISOString().slice(0, 16).replace("T", " ");

/** A point's level over its baseline, with its limits. */
class TrendPlot extends SignalPlot {
  constructor(figure, { data, events, has_times: hasTimes }) {
    const limit = (name, dash) => ({ stroke: colour(name), width: 1.5, dash, spanGaps: true, points: { show: false } });
    const dates = (_, values, __, ___, step) => values.map((each) => clock(each).slice(...(step < SECONDS_PER_DAY ? [5] : [0, 10])));
    super(figure, {
      ...scrolling,
      top: 18,
      xAxis: hasTimes ? { values: dates, space: 90 } : { incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 1e5] },
      more: {
        tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"), // the times are shifted already
        scales: { x: { time: hasTimes }, y: { range: (_, low, high) => [Math.min(low, 0) - 1, high + 2] } },
        series: [{}, { stroke: colour("accent"), width: 1.5, spanGaps: true }, limit("alert", [2, 3]), limit("danger", [9, 4])],
      },
    });
    Object.assign(this, { events, xText: hasTimes ? clock : (number) => `no. ${number}`, height: (level) => level });
    const [first, last] = [data[0][0], data[0].at(-1)];
    this.show(data, [first, Math.max(last, first + 1)], 1);
  }

  draw() {
    for (const [label, x] of Object.entries(this.events)) this.mark(x, "ink", { label });
  }
}

function unpacked({ first, step, low, scale, counts }, restore = (value) => value) {
  const numbers = new Int16Array(Uint8Array.from(atob(counts), (letter) => letter.charCodeAt(0)).buffer);
  return [Array.from(numbers, (_, index) => first + index * step), Array.from(numbers, (count) => restore(low + count * scale))];
}

function signalPlots(section, signal) {
  const samples = unpacked(signal.waveform);
  const waveform = new SignalPlot(section.querySelector(".waveform"), scrolling);
  waveform.show(samples, [samples[0][0], samples[0].at(-1)]);
  waveform.zoom(...signal.waveform.opening);
  const spectrum = new SpectrumPlot(section.querySelector(".spectrum"), scrolling);
  spectrum.showSpectrum(unpacked(signal.spectrum, (root) => root ** 2), { rpm: signal.rpm });
  if (!signal.envelope) return [waveform, spectrum];

  const envelope = new SpectrumPlot(section.querySelector(".envelope"), scrolling);
  const marks = { rpm: signal.rpm, marksHz: signal.marks_hz, foundHz: signal.found_hz };
  envelope.showSpectrum(unpacked(signal.envelope, (root) => 100 * root ** 2), marks);
  section.querySelector(".envelope .keys").prepend(...markKeys(signal.marks_hz));
  return [waveform, spectrum, envelope];
}

// Plots are drawn as they come near the screen, or all at once for print.
const evidence = JSON.parse(document.querySelector("#numbers").textContent);
const sections = [...document.querySelectorAll(".evidence")], drawn = new Map();

function plotsOf(section) {
  if (!drawn.has(section)) {
    const { chart, signal } = evidence[sections.indexOf(section)];
    const trends = chart ? [new TrendPlot(section.querySelector(".trend"), chart)] : [];
    drawn.set(section, [...trends, ...(signal ? signalPlots(section, signal) : [])]);
  }
  return drawn.get(section);
}

const drawNear = (entries) => entries.filter((each) => each.isIntersecting).forEach((each) => plotsOf(each.target));
const watcher = new IntersectionObserver(drawNear, { rootMargin: "600px" });
sections.forEach((section) => watcher.observe(section));

// No observer runs while a page is laid out for print, so the plots take the paper's width first.
addEventListener("beforeprint", () => {
  const plots = sections.flatMap(plotsOf);
  document.body.classList.add("paper");
  plots.forEach(({ plot }) => plot.fit());
});
addEventListener("afterprint", () => document.body.classList.remove("paper"));

/** A long table shows its first rows, or the first that match the search. Print shows all. */
function searchable(listing) {
  const rows = [...listing.querySelectorAll("tbody tr")], search = listing.querySelector("input");
  const [count, more] = [".count", ".more"].map((selector) => listing.querySelector(selector));
  let most = Number(listing.dataset.first), texts;
  function filter() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    if (words.length) texts ??= rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
    let matches = 0;
    rows.forEach((row, index) => {
      const isMatch = words.every((word) => texts[index].includes(word));
      row.classList.toggle("off", !isMatch || ++matches > most);
    });
    count.textContent = `Showing ${Math.min(matches, most)} of ${matches}${words.length ? " that match" : ""}.`;
    more.hidden = matches <= most;
  }
  search.oninput = filter;
  more.onclick = () => {
    most *= 10;
    filter();
  };
  filter();
}
document.querySelectorAll(".listing:has(input)").forEach(searchable);
