import uPlot from './uplot.js';
import { isFresh } from './rows.js';
import { fullText, isNumber, secondsOf, shortText } from './values.js';

const COLOURS = ['#1f83b4', '#e07b14', '#2a9d6b', '#b455b0', '#c9453c', '#7b6fd6', '#9a8a1c', '#17a2b0', '#8c6244', '#77848e'];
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

/** A line's times and values. It breaks where windows are missing, as between two alerts. */
function lineOf(points) {
  const times = [...points.keys()].sort((a, b) => a - b);
  const steps = times.slice(1).map((time, i) => time - times[i]).sort((a, b) => a - b);
  const isGrid = steps.every((step) => step % steps[0] === 0);
  const line = [[], []];
  times.forEach((time, i) => {
    if (isGrid && time - times[i - 1] > steps[0]) {
      line[0].push(times[i - 1] + steps[0]);
      line[1].push(null);
    }
    line[0].push(time);
    line[1].push(points.get(time));
  });
  return line;
}

/** Puts the lines on one time axis. A break lasts until the line's own next point. */
export function joinLines(partitions) {
  const NULL_EXPAND = 2;
  return uPlot.join(partitions.map(lineOf), partitions.map(() => [0, NULL_EXPAND]));
}

/** One value over event time, with a line for each partition. */
export class Chart {
  plot = null;
  shape = '';
  marks = [];
  zoomed = false;

  /** A partition keeps its colour when others come and go. */
  colours = new Map();

  constructor(frame) {
    this.frame = frame;
    this.observer = new ResizeObserver(() => this.plot?.setSize({ width: frame.clientWidth, height: HEIGHT }));
    this.observer.observe(frame);
    frame.addEventListener('dblclick', () => { this.zoomed = false; });
  }

  /** Gives a note on what is left out, if anything is. */
  draw(rows, valueColumn) {
    const { timeColumn, partitionColumns } = rows;
    const pointOf = (row) => ({
      time: secondsOf(row[timeColumn]),
      value: isNumber(row[valueColumn]) ? Number(row[valueColumn]) : null,
    });
    const partitions = new Map();
    for (const { row } of rows.held.values()) {
      const { time, value } = pointOf(row);
      if (Number.isNaN(time)) continue;
      const name = partitionColumns.map((column) => fullText(row[column])).join(' · ') || valueColumn;
      if (!partitions.has(name)) partitions.set(name, new Map());
      partitions.get(name).set(time, value);
    }
    const names = [...partitions.keys()].sort((a, b) => a.localeCompare(b, undefined, { numeric: true })).slice(0, COLOURS.length);
    this.marks = rows.changes.filter(isFresh).map((change) => ({ kind: change.kind, ...pointOf(change.row) }));
    this.show(names, names.map((name) => partitions.get(name)), timeColumn, valueColumn);
    return partitions.size > names.length ? `The first ${names.length} of ${partitions.size} partitions.` : '';
  }

  show(names, lines, timeColumn, valueColumn) {
    const shape = JSON.stringify([names, timeColumn, valueColumn]);
    if (shape !== this.shape) {
      this.shape = shape;
      this.zoomed = false;
      this.plot?.destroy();
      this.plot = names.length ? new uPlot(this.options(names, timeColumn), joinLines(lines), this.frame) : null;
    } else if (this.plot) {
      this.plot.setData(joinLines(lines), !this.zoomed);
      if (this.zoomed) this.plot.redraw();
    }
  }

  colourOf(name, names) {
    if (!this.colours.has(name)) {
      this.colours.forEach((colour, other) => names.includes(other) || this.colours.delete(other));
      this.colours.set(name, COLOURS.find((colour) => ![...this.colours.values()].includes(colour)));
    }
    return this.colours.get(name);
  }

  options(names, timeColumn) {
    const axis = { stroke: () => styled('--quiet'), grid: { stroke: () => styled('--line'), width: 1 }, ticks: { show: false } };
    return {
      width: this.frame.clientWidth,
      height: HEIGHT,
      tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
      scales: { x: { range: (plot, first, last) => (first === last ? [first - 600, last + 600] : [first, last]) } },
      axes: [{ ...axis, values: TIME_LABELS, space: 70 }, { ...axis, size: 64 }],
      series: [
        { label: timeColumn, value: `${DAY} {HH}:{mm}:{ss}` },
        ...names.map((name) => ({
          label: name,
          stroke: this.colourOf(name, names),
          width: 2,
          value: (plot, value) => (value === null || value === undefined ? '--' : shortText(value)),
          // A point with no neighbour has no line, and would be lost where points are too dense to show.
          points: { size: 6, filter: (plot, series, shown) => (shown ? null : this.lonePoints(plot.data[series])) },
        })),
      ],
      hooks: { draw: [(plot) => this.drawMarks(plot)], setSelect: [() => { this.zoomed = true; }] },
    };
  }

  lonePoints(values) {
    const own = [...values.keys()].filter((i) => values[i] !== undefined);
    const isGap = (at) => (values[own[at]] ?? null) === null;
    return own.filter((i, at) => !isGap(at) && isGap(at - 1) && isGap(at + 1));
  }

  /** A ring around a corrected point, and a cross where one was deleted. */
  drawMarks(plot) {
    const { ctx, bbox } = plot;
    const radius = 7 * uPlot.pxRatio;
    const within = (at, start, length) => Math.min(Math.max(at, start), start + length);
    ctx.save();
    ctx.lineWidth = 2 * uPlot.pxRatio;
    for (const { kind, time, value } of this.marks.filter((mark) => mark.value !== null)) {
      const x = within(plot.valToPos(time, 'x', true), bbox.left, bbox.width);
      const y = within(plot.valToPos(value, 'y', true), bbox.top, bbox.height);
      ctx.strokeStyle = styled(`--${kind}-text`);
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
