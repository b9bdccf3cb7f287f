// The plots of the labelling page and of the report. The report inlines this file, so it imports nothing.

const MARK_NAMES = { inner: "BPFI", outer: "BPFO", ball: "2×BSF", shaft: "1×" };
const MARK_DASHES = { inner: [6, 3], outer: [], ball: [7, 2, 1, 2], shaft: [1, 3] }; // for print without colour
const REACH_PX = 6; // how far from the pointer a peak is picked up
const LEAST_DRAG_PX = 3, FEWEST_POINTS = 8, SIDEBANDS = 5, MOST_HARMONICS = 60, DECIBEL_RANGE = 100;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);
export const rounded = (value, digits = 4) => `${Number(value.toPrecision(digits))}`;

export function axis(more) {
  const grid = { stroke: "#eceff4", width: 1 };
  return { stroke: colour("quiet"), font: "11px system-ui, sans-serif", grid, ticks: { show: false }, gap: 4, ...more };
}

/** One uPlot that fills its figure. */
export function fitted(figure, options) {
  const box = figure.querySelector(":scope > div");
  const empty = options.series.map(() => []);
  const plot = new uPlot({ width: 300, height: 100, legend: { show: false }, ...options }, empty, box);
  plot.fit = () => box.clientWidth && plot.setSize({ width: box.clientWidth, height: box.clientHeight });
  new ResizeObserver(plot.fit).observe(box);
  return plot;
}

/** A legend for the marks of a `SpectrumPlot`. */
export function markKeys(marksHz) {
  return Object.entries(marksHz).map(([name, [hz]]) =>
    element("span", { className: `key ${name}` }, `${name} ${MARK_NAMES[name]} ${rounded(hz)} Hz`));
}

/** A curve that zooms, with a readout of the peak under the pointer. */
export class SignalPlot {
  /** `onZoom(min, max)` follows every change of the range. A page that scrolls sets `wheelNeedsCtrl`. */
  constructor(figure, { onZoom, wheelNeedsCtrl, range, top = 6, xAxis, more } = {}) {
    Object.assign(this, { onZoom, wheelNeedsCtrl, output: figure.querySelector("output") });
    const zoomButton = (text, title, factor) => element("button", { title, onclick: () => this.zoomBy(factor) }, text);
    this.tools = element("span", { className: "tools" }, zoomButton("+", "Zoom in", 1 / 2), zoomButton("−", "Zoom out", 2));
    this.output.after(this.tools);
    this.plot = fitted(figure, {
      padding: [top, 24, 0, 0],
      scales: { x: { time: false }, y: range ? { range } : {} },
      series: [{}, { stroke: colour("accent"), width: 1 }],
      axes: [
        axis({ size: 24, space: 80, values: (_, values) => values.map((x) => this.xText(x, 10)), ...xAxis }),
        axis({ size: 56, space: 26, values: (_, values) => values.map((y) => rounded(y, 10)) }),
      ],
      cursor: {
        y: false,
        drag: { setScale: false, dist: LEAST_DRAG_PX },
        dataIdx: (plot, _, nearest) => this.peakNear(plot.cursor.left, nearest),
        bind: { dblclick: () => () => this.reset() },
      },
      hooks: { setCursor: [() => this.readOut()], setSelect: [() => this.selected()], drawAxes: [() => this.decorate()] },
      ...more,
    });
    this.plot.over.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    this.plot.over.addEventListener("click", (event) => this.clicked(event));
  }

  xText = (seconds, digits = 9) => `${rounded(seconds, digits)} s`;
  height = Math.abs;
  draw() {}
  picked() {}

  /** `step` is the distance between samples, which limits the zoom. */
  show(data, whole = [0, data[0].at(-1)], step = data[0][1] - data[0][0]) {
    Object.assign(this, { whole, step, shown: whole, pivot: null });
    this.replace(data);
  }

  replace(data) {
    this.plot.batch(() => {
      this.plot.setData(data, false);
      this.plot.setScale("x", { min: this.shown[0], max: this.shown[1] });
    });
  }

  /** A pixel can cover many points, of which the eye sees the tallest. */
  peakNear(left, nearest = this.plot.posToIdx(left)) {
    const [x, y] = this.plot.data;
    const [from, to] = [-REACH_PX, REACH_PX].map((offset) => this.plot.posToVal(left + offset, "x"));
    let peak = nearest;
    for (const direction of [-1, 1]) {
      for (let index = nearest + direction; x[index] >= from && x[index] <= to; index += direction) {
        if (y[peak] === null || (y[index] !== null && this.height(y[index]) > this.height(y[peak]))) peak = index;
      }
    }
    return peak;
  }

  readOut() {
    if (!this.plot) return;
    const { cursor: { left }, data: [x, y] } = this.plot;
    const peak = left >= 0 && x.length ? this.peakNear(left) : null;
    this.output.textContent = Number.isFinite(y[peak]) ? `${this.xText(x[peak])}: ${rounded(y[peak])}` : "";
  }

  selected() {
    const { left, width } = this.plot.select;
    if (width > LEAST_DRAG_PX) this.zoom(this.plot.posToVal(left, "x"), this.plot.posToVal(left + width, "x"));
    this.plot.setSelect({ width: 0, height: 0 }, false);
  }

  clicked(event) {
    if (!this.plot.data[0].length) return;
    const peak = this.peakNear(event.clientX - this.plot.over.getBoundingClientRect().left);
    this.pivot = this.plot.data[0][peak];
    this.picked(peak, event);
  }

  reset() {
    this.pivot = null;
    this.zoom(...this.whole);
  }

  zoom(min, max) {
    const [first, last] = this.whole;
    const span = Math.min(Math.max(max - min, FEWEST_POINTS * this.step), last - first);
    min = Math.min(Math.max((min + max - span) / 2, first), last - span);
    this.shown = [min, min + span];
    this.plot.setScale("x", { min, max: min + span });
    this.onZoom?.(...this.shown);
  }

  /** About the point last clicked, if it is in sight. */
  zoomBy(factor) {
    const [min, max] = this.shown, half = (factor * (max - min)) / 2;
    const centre = this.pivot !== null && this.pivot >= min && this.pivot <= max ? this.pivot : (min + max) / 2;
    this.zoom(centre - half, centre + half);
  }

  wheel(event) {
    const moves = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (this.wheelNeedsCtrl && !moves && !event.ctrlKey) return;
    event.preventDefault();
    const [min, max] = this.shown;
    if (moves) {
      const shift = ((event.deltaX || event.deltaY) / 1000) * (max - min);
      return this.zoom(min + shift, max + shift);
    }
    const { left, width } = this.plot.over.getBoundingClientRect();
    const pivot = min + ((event.clientX - left) / width) * (max - min);
    const factor = Math.exp(Math.max(-1, Math.min(1, event.deltaY / 300)));
    this.zoom(pivot - (pivot - min) * factor, pivot + (max - pivot) * factor);
  }

  decorate() {
    if (!this.shown) return;
    const { ctx } = this.plot, scale = uPlot.pxRatio;
    ctx.save();
    Object.assign(ctx, { lineWidth: scale, font: `${10 * scale}px system-ui, sans-serif`, textAlign: "center", textBaseline: "bottom" });
    this.labelled = [];
    this.draw();
    ctx.restore();
  }

  /** A vertical line, and its label above the plot where there is room. */
  mark(value, name, { label, dashes = [], opacity = 0.45 } = {}) {
    if (value < this.shown[0] || value > this.shown[1]) return;
    const { ctx, bbox } = this.plot, scale = uPlot.pxRatio;
    const x = Math.round(this.plot.valToPos(value, "x", true)) + 0.5;
    ctx.strokeStyle = ctx.fillStyle = colour(name);
    ctx.setLineDash(dashes.map((length) => length * scale));
    ctx.globalAlpha = opacity; // a mark must not pass for a peak, or hide one
    ctx.stroke(new Path2D(`M${x} ${bbox.top}v${bbox.height}`));
    ctx.globalAlpha = 1;
    if (!label) return;
    // Harmonics of two faults can all but coincide; their numbers then stand side by side.
    const width = ctx.measureText(label).width + 2 * scale;
    const isFree = (place) => this.labelled.every((other) => Math.abs(other.place - place) >= (other.width + width) / 2);
    const place = [x, x + width, x - width].find(isFree);
    if (place === undefined) return;
    this.labelled.push({ place, width });
    ctx.fillText(label, place, bbox.top - 2 * scale);
  }
}

/** Amplitude over frequency, in Hz or orders, with harmonic and sideband cursors. */
export class SpectrumPlot extends SignalPlot {
  constructor(figure, options) {
    const range = (_, low, high) => (this.decibels.checked ? [Math.max(low, high - DECIBEL_RANGE), high + 3] : [0, 1.12 * high || 1]);
    const splits = (_, __, min, max, step) => this.splits(min, max, step);
    super(figure, { range, top: 18, xAxis: { splits }, ...options });
    this.cursorText = element("span", { className: "cursor" });
    this.output.before(this.cursorText);
    this.decibels = this.addSwitch("dB", () => this.replace(this.scaled()));
    this.orders = this.addSwitch("orders", () => this.refresh());
    this.sidebands = this.addSwitch("sidebands", () => this.refresh());
  }

  height = (amplitude) => amplitude;
  xText = (hz, digits = 5) => (this.orders.checked ? `${rounded(hz / this.shaftHz, digits)}×` : `${rounded(hz, digits)} Hz`);

  addSwitch(name, onchange) {
    const box = element("input", { type: "checkbox", name, onchange: () => this.spectrum && onchange() });
    this.tools.querySelector("button").before(element("label", {}, box, name));
    return box;
  }

  /** `spectrum` is [hz, amplitudes]; `marksHz` has the harmonics of each part, and `foundHz` the lines that were found. */
  showSpectrum(spectrum, { rpm, marksHz = {}, foundHz = [] }) {
    Object.assign(this, { spectrum, marksHz, foundHz, shaftHz: rpm && rpm / 60, cursorHz: null, spacingHz: null });
    Object.assign(this.orders, { disabled: !rpm, checked: this.orders.checked && Boolean(rpm) });
    this.cursorText.textContent = "";
    this.show(this.scaled());
  }

  scaled() {
    const [hz, amplitudes] = this.spectrum;
    return [hz, this.decibels.checked ? amplitudes.map((each) => 20 * Math.log10(each || 1e-30)) : amplitudes];
  }

  /** Round numbers in the unit on show, no closer than `leastHz`. */
  splits(min, max, leastHz) {
    const unit = this.orders.checked ? this.shaftHz : 1, decade = 10 ** Math.floor(Math.log10(leastHz / unit));
    const step = [1, 2, 2.5, 5, 10].map((each) => each * decade * unit).find((each) => each >= 0.99 * leastHz);
    const first = Math.ceil(min / step);
    return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, index) => (first + index) * step);
  }

  /** The first click places the cursor. With sidebands on, later ones set their spacing. */
  picked(peak) {
    const hz = this.centreOf(peak);
    if (this.sidebands.checked && this.cursorHz) this.spacingHz = Math.abs(hz - this.cursorHz) || null;
    else this.cursorHz = hz;
    this.refresh();
  }

  /** Between the bins, by a parabola: the tenth harmonic would show ten times a bin's error. */
  centreOf(peak) {
    const [hz, amplitudes] = this.spectrum;
    const [before, top, after] = [-1, 0, 1].map((offset) => Math.log(amplitudes[peak + offset]));
    const shift = top > before && top > after ? (after - before) / (2 * (2 * top - before - after)) : 0;
    return hz[peak] + (shift || 0) * this.step;
  }

  get sidebandHz() {
    return this.sidebands.checked ? this.spacingHz ?? this.shaftHz : null;
  }

  reset() {
    this.cursorHz = this.spacingHz = null;
    super.reset();
    this.refresh();
  }

  refresh() {
    const spacing = this.sidebandHz ? ` ± ${this.xText(this.sidebandHz, 4)}` : "";
    this.cursorText.textContent = this.cursorHz ? `cursor ${this.xText(this.cursorHz)}${spacing}` : "";
    this.plot.redraw(false, true);
  }

  draw() {
    if (this.cursorHz) this.drawCursor();
    for (const [name, harmonics] of Object.entries(this.marksHz)) {
      const isNumbered = name !== "shaft" && !this.cursorHz;
      harmonics.forEach((hz, index) => this.mark(hz, name, { label: isNumbered && index + 1, dashes: MARK_DASHES[name] }));
    }
    const { ctx, bbox } = this.plot;
    ctx.fillStyle = colour("quiet");
    for (const hz of this.foundHz.filter((each) => each >= this.shown[0] && each <= this.shown[1])) {
      ctx.fillText("▼", this.plot.valToPos(hz, "x", true), bbox.top + 10 * uPlot.pxRatio);
    }
  }

  drawCursor() {
    const line = (hz, label) => this.mark(hz, "ink", { label, dashes: [2, 2], opacity: 0.8 });
    if (!this.sidebandHz) {
      for (let harmonic = 1; harmonic <= MOST_HARMONICS; harmonic++) line(harmonic * this.cursorHz, harmonic);
      return;
    }
    line(this.cursorHz, "0");
    for (let order = 1; order <= SIDEBANDS; order++) {
      line(this.cursorHz + order * this.sidebandHz, `+${order}`);
      line(this.cursorHz - order * this.sidebandHz, `−${order}`);
    }
  }
}
