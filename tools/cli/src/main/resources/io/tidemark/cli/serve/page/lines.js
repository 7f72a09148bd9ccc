import { differs, isFresh } from './changes.js';
import uPlot from './uplot.js';
import { fullText, isNumber, secondsOf } from './values.js';

/** For each partition by its name: its `points` from time to value, and the `marks` of its fresh changes. */
export function linesIn(rows, valueColumn) {
  const { timeColumn, partitionColumns } = rows;
  const nameOf = (row) => partitionColumns.map((column) => fullText(row[column])).join(' · ') || valueColumn;
  const pointOf = (row) => ({ time: secondsOf(row[timeColumn]), value: isNumber(row[valueColumn]) ? Number(row[valueColumn]) : null });
  const movesPoint = (change) => [timeColumn, valueColumn, ...partitionColumns].some((column) => differs(change, column));
  const lines = new Map();
  for (const { row, change } of rows.held.values()) {
    const point = pointOf(row);
    if (Number.isNaN(point.time)) continue;
    const name = nameOf(row);
    if (!lines.has(name)) lines.set(name, { name, points: new Map(), marks: [] });
    lines.get(name).points.set(point.time, point.value);
    if (isFresh(change) && movesPoint(change)) lines.get(name).marks.push({ kind: 'corrected', ...point });
  }
  for (const { row } of rows.changes.freshDeletes) {
    const line = lines.get(nameOf(row));
    const point = pointOf(row);
    if (line && line.points.get(point.time) !== point.value) line.marks.push({ kind: 'deleted', ...point });
  }
  return [...lines.values()].sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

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

/** The points with no neighbour. They have no line, and would be lost where points are too dense to show. */
export function lonePoints(values) {
  const own = [...values.keys()].filter((i) => values[i] !== undefined);
  const isGap = (at) => (values[own[at]] ?? null) === null;
  return own.filter((i, at) => !isGap(at) && isGap(at - 1) && isGap(at + 1));
}
