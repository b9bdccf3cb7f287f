// One uPlot that fills its figure, with zoom and a readout.

import { colour, rounded } from "./dom.js";

export function axis(more) {
  const grid = { stroke: "#eceff4", width: 1 };
  return { stroke: colour("quiet"), font: "11px system-ui, sans-serif", grid, ticks: { show: false }, gap: 4, ...more };
}

export function fitted(figure, options) {
  const box = figure.querySelector("div");
  const empty = options.series.map(() => []);
  const plot = new uPlot({ width: 300, height: 100, legend: { show: false }, ...options }, empty, box);
  const fit = () => box.clientWidth && plot.setSize({ width: box.clientWidth, height: box.clientHeight });
  new ResizeObserver(fit).observe(box);
  return plot;
}

export class SignalPlot {
  /** `onZoom(min, max)` follows every change of the range that the analyst makes. */
  constructor(figure, unit, { onZoom, draw, range, top = 6 } = {}) {
    this.onZoom = onZoom;
    const ticks = (suffix) => (_, values) => values.map((value) => rounded(value, 10) + suffix);
    const readout = ({ cursor: { idx }, data: [x, y] }) => {
      const text = x[idx] === undefined ? "" : `${rounded(x[idx], unit === "s" ? 9 : 5)} ${unit}: ${rounded(y[idx])}`;
      figure.querySelector("output").textContent = text;
    };
    const selected = (plot) => {
      const { left, width } = plot.select;
      if (width > 3) this.zoom(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
      plot.setSelect({ width: 0, height: 0 }, false);
    };
    this.plot = fitted(figure, {
      padding: [top, 24, 0, 0],
      scales: { x: { time: false }, y: range ? { range } : {} },
      series: [{}, { stroke: colour("accent"), width: 1 }],
      axes: [axis({ size: 24, space: 90, values: ticks(` ${unit}`) }), axis({ size: 56, space: 26, values: ticks("") })],
      cursor: { y: false, drag: { setScale: false }, bind: { dblclick: () => () => this.zoom(...this.whole) } },
      hooks: { setCursor: [readout], setSelect: [selected], drawAxes: draw ? [draw] : [] },
    });
    this.plot.over.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
  }

  /** `step` is the distance between samples, which limits the zoom. */
  show(data, whole = [0, data[0].at(-1)], step = data[0][1] - data[0][0]) {
    Object.assign(this, { whole, step, shown: whole });
    this.replace(data);
  }

  replace(data) {
    this.plot.batch(() => {
      this.plot.setData(data, false);
      this.plot.setScale("x", { min: this.shown[0], max: this.shown[1] });
    });
  }

  zoom(min, max) {
    const [first, last] = this.whole;
    const span = Math.min(Math.max(max - min, 8 * this.step), last - first);
    min = Math.min(Math.max((min + max - span) / 2, first), last - span);
    this.shown = [min, min + span];
    this.plot.setScale("x", { min, max: min + span });
    this.onZoom?.(...this.shown);
  }

  wheel(event) {
    event.preventDefault();
    const [min, max] = this.shown;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      const shift = ((event.deltaX || event.deltaY) / 1000) * (max - min);
      return this.zoom(min + shift, max + shift);
    }
    const { left, width } = this.plot.over.getBoundingClientRect();
    const pivot = min + ((event.clientX - left) / width) * (max - min);
    const factor = Math.exp(Math.max(-1, Math.min(1, event.deltaY / 300)));
    this.zoom(pivot - (pivot - min) * factor, pivot + (max - pivot) * factor);
  }
}
