import { element } from './dom.js';
import { bytesText, countText, durationText, numberText, sentence } from './wording.js';

/** A sign beside each colour. Any other state is on its way to one of these. */
const LOOKS = {
  RUNNING: ['well', '●'], FINISHED: ['ended', '✓'], STOPPED: ['ended', '■'], CANCELED: ['ended', '■'],
  FAILING: ['bad', '✕'], FAILED: ['bad', '✕'], KILLED: ['bad', '✕'], UNREACHABLE: ['bad', '?'],
};
const PASSING = ['passing', '↻'];

const isKnown = (value) => value !== null && value !== undefined;

export function stateText(state) {
  return sentence(state.toLowerCase());
}

/** A name that wraps between its words rather than within them. */
export function breakable(name) {
  return name.split(/(?<=[_./])/).flatMap((part, i) => (i ? [element('wbr', {}), part] : [part]));
}

function badge(name, [look, sign], text) {
  return element('span', { key: name, className: `badge ${look}` },
    element('span', { ariaHidden: 'true' }, `${sign} `), element('span', { className: name }, text));
}

/** A figure that the job does not have is left out. */
function figures(job, nowMs) {
  const figure = (name, label, value, text, more) => isKnown(value) && element('div', { key: name, className: name, ...more },
    element('dt', {}, label), element('dd', {}, text(value)));
  const { checkpoint } = job;
  return element('dl', {},
    figure('lag', 'Lag', job.lagMs, durationText),
    figure('unread', 'Unread', job.unread, numberText),
    checkpoint
      ? figure('checkpoint', 'Checkpoint', checkpoint.time, (time) => `${durationText(nowMs - Date.parse(time))} ago`,
        { title: `#${checkpoint.id} at ${checkpoint.time}\n${checkpoint.path}` })
      : figure('checkpoint', 'Checkpoint', 'none', String),
    figure('clock', 'Clock', job.clock, (clock) => clock.replace('T', ' ').replace(/\.\d+$/, '')),
    figure('late', 'Late rows', job.late, numberText),
    job.rejected > 0
      ? figure('rejected', '⚠ Rejected', job.rejected, numberText, { className: 'rejected alarm' })
      : figure('rejected', 'Rejected', job.rejected, numberText),
    figure('log-held', 'Log held', job.logHeldBytes, bytesText),
    figure('parallelism', 'Parallelism', job.parallelism, numberText));
}

function tableEntry(table, ...lines) {
  return element('li', { key: table.table, data: { table: table.table } }, element('strong', {}, ...breakable(table.table)), ...lines);
}

function scanEntry(table) {
  const { scanRowsRead: read, scanRowsExpected: expected, scanCause } = table;
  // A database that has no statistics yet estimates none, or too few.
  const hasEstimate = expected > 0 && expected >= read;
  return tableEntry(table,
    element('progress', { ariaLabel: `Scan of ${table.table}`, ...(hasEstimate && { max: expected, value: read }) }),
    element('div', {}, hasEstimate ? `${numberText(read)} of about ${countText(expected, 'row')}` : `${countText(read, 'row')} read`),
    scanCause && element('div', { className: 'note' }, `since ${scanCause}`));
}

function mendingText(tables) {
  const sum = (field) => tables.reduce((total, table) => total + table[field], 0);
  const missed = sum('rowsMissed') ? ` (${numberText(sum('rowsMissed'))} found only by an audit)` : '';
  return `${countText(sum('heals'), 'heal')}, ${countText(sum('audits'), 'audit')}, ${countText(sum('rowsMended'), 'row')} mended${missed}`;
}

function mending(tables) {
  const mended = tables.filter(({ heals, audits, rowsMended }) => heals || audits || rowsMended);
  // Tables that were only audited come last, since there may be hundreds.
  const isQuiet = ({ heals, rowsMended }) => Number(!heals && !rowsMended);
  return mended.length && element('details', { className: 'heals' },
    element('summary', {}, mendingText(mended)),
    element('ul', {}, ...mended.sort((a, b) => isQuiet(a) - isQuiet(b)).map((table) => tableEntry(table,
      element('div', {}, mendingText([table])),
      !table.scanning && table.scanCause && element('div', { className: 'note' }, `last scanned since ${table.scanCause}`)))));
}

/** `nowMs` is the server's time of these figures, so that a browser's wrong clock ages no checkpoint. */
export function jobCard(job, nowMs) {
  const part = (name, heading, body) => element('section', { key: name, className: name }, element('h4', {}, heading), body);
  const stopped = job.tables.filter(({ stopCause }) => isKnown(stopCause));
  const scanning = job.tables.filter((table) => table.scanning && !isKnown(table.stopCause));
  const look = LOOKS[job.state] ?? PASSING;
  return element('article', { key: job.job, className: `job ${stopped.length ? 'bad' : look[0]}`, data: { job: job.job, state: job.state } },
    element('h3', { title: job.id ?? '' }, ...breakable(job.job)),
    element('div', { className: 'badges' },
      badge('state', look, stateText(job.state)),
      isKnown(job.caughtUp) && (job.caughtUp ? badge('caught-up', ['well', '✓'], 'Caught up') : badge('caught-up', ['passing', '»'], 'Behind'))),
    figures(job, nowMs),
    stopped.length && part('stopped', `✕ ${countText(stopped.length, 'stopped table')}`,
      element('ul', {}, ...stopped.map((table) => tableEntry(table, element('div', {}, sentence(table.stopCause)))))),
    scanning.length && part('scans', `Scanning ${countText(scanning.length, 'table')}`, element('ul', {}, ...scanning.map(scanEntry))),
    mending(job.tables),
    job.lastFailure && part('failure', 'Last failure', element('p', {}, job.lastFailure)));
}
