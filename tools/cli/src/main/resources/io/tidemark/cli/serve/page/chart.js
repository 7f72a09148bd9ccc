import { coloursOf, MAX_LINES } from './colours.js';
import { element } from './dom.js';
import { Legend } from './legend.js';
import { joinLines, linesIn, lonePoints } from './lines.js';
import uPlot from './uplot.js';
import { Zoom } from './zoom.js';

const HEIGHT = 260;
const DAY = '{YYYY}-{MM}-{DD}';

/** For each spacing of ticks: their label, and what is added where a year, month or day starts. */
const TIME_LABELS = [
  [86_400, '{MM}-{DD}', '\n{YYYY}', null, null, null, null, null, 1],
  [60, '{HH}:{mm}', `\n${DAY}`, null, `\n${DAY}`, null, null, null, 1],
  [1, '{HH}:{mm}:{ss}', `\n${DAY}`, null, `\n${DAY}`, null, null, null, 1],
  [0.001, '{mm}:{ss}.{fff}', `\n${DAY}`, null, `\n${DAY}`, null, null, null, 1],
];

const styled = (name) => getComputedStyle(document.body).getPropertyValue(name);

/** One value over event time, with a line for each partition. The zoom and the legend outlive each plot. */
export class Chart {
  plot = null;
  lines = [];
  colours = new Map();
  frame = element('div', { className: 'chart', tabIndex: -1 });
  zoom = new Zoom(this.frame, () => this.plot, () => this.plot?.setData(this.plot.data));
  legend = new Legend(() => this.showChosenLines());
  root = element('div', { hidden: true }, this.frame, this.legend.root, this.zoom.root);

  constructor() {
    this.observer = new ResizeObserver(() => this.plot?.setSize({ width: this.frame.clientWidth, height: HEIGHT }));
    this.observer.observe(this.frame);
  }

  /** Gives a note on what is left out, if anything is. */
  draw(rows, valueColumn) {
    const all = linesIn(rows, valueColumn);
    const lines = all.slice(0, MAX_LINES);
    const hasSameLines = lines.length === this.lines.length && lines.every(({ name }, i) => name === this.lines[i].name);
    const data = lines.length ? joinLines(lines.map(({ points }) => points)) : null;
    this.lines = lines;
    this.root.hidden = !data;
    if (hasSameLines) {
      this.plot?.setData(data);
    } else {
      this.colours = coloursOf(lines.map(({ name }) => name), this.colours);
      this.plot?.destroy();
      this.plot = data && new uPlot(this.options(), data, this.frame);
    }
    this.legend.describe(rows.timeColumn, lines, this.colours);
    if (!hasSameLines) this.legend.hover(undefined);
    return all.length > lines.length ? `The first ${lines.length} of ${all.length} partitions.` : '';
  }

  showChosenLines() {
    this.lines.forEach(({ name }, i) => this.plot.setSeries(i + 1, { show: this.legend.shows(name) }));
  }

  options() {
    const axis = { stroke: () => styled('--quiet'), grid: { stroke: () => styled('--line'), width: 1 }, ticks: { show: false } };
    const unbound = () => null;
    return {
      width: this.frame.clientWidth,
      height: HEIGHT,
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
      scales: { x: { range: (plot, first, last) => this.zoom.range ?? (first === last ? [first - 600, last + 600] : [first, last]) } },
      axes: [{ ...axis, values: TIME_LABELS, space: 70 }, { ...axis, size: 64 }],
      legend: { show: false },
      // By itself uPlot takes a line's nearest point where it has none, and zooms only by mouse.
      cursor: { dataIdx: (plot, series, index) => index, bind: { mousedown: unbound, dblclick: unbound } },
      series: [{}, ...this.lines.map(({ name }) => ({
        show: this.legend.shows(name),
        stroke: this.colours.get(name),
        width: 2,
        points: { size: 6, filter: (plot, series, shown) => (shown ? null : lonePoints(plot.data[series])) },
      }))],
      hooks: {
        draw: [(plot) => this.drawMarks(plot)],
        setCursor: [(plot) => this.legend.hover(plot.data[0][plot.cursor.idx])],
      },
    };
  }

  /** A ring around a corrected point, and a cross where one was deleted, if that place is in view. */
  drawMarks(plot) {
    const { ctx, scales } = plot;
    const radius = 7 * uPlot.pxRatio;
    const isOn = ({ min, max }, at) => at !== null && min !== null && at >= min && at <= max;
    const marks = this.lines.filter(({ name }) => this.legend.shows(name)).flatMap((line) => line.marks);
    const strokes = { corrected: styled('--corrected-text'), deleted: styled('--deleted-text') };
    ctx.save();
    ctx.lineWidth = 2 * uPlot.pxRatio;
    for (const { kind, time, value } of marks.filter((mark) => isOn(scales.x, mark.time) && isOn(scales.y, mark.value))) {
      const x = plot.valToPos(time, 'x', true);
      const y = plot.valToPos(value, 'y', true);
      ctx.strokeStyle = strokes[kind];
      ctx.beginPath();
      if (kind === 'deleted') {
        for (const side of [-radius, radius]) {
          ctx.moveTo(x - radius, y - side);
          ctx.lineTo(x + radius, y + side);
        }
      } else {
        ctx.arc(x, y, radius, 0, 2 * Math.PI);
      }
      ctx.stroke();
    }
    ctx.restore();
  }

  close() {
    this.observer.disconnect();
    this.plot?.destroy();
  }
}
