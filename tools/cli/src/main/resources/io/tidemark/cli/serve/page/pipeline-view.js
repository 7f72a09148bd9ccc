import { element, patch } from './dom.js';
import { columnsOf } from './flow.js';
import { breakable, jobCard, stateText } from './job-card.js';
import { countText, numberText, sentence } from './wording.js';

const HEADINGS = { sources: 'Sources', targets: 'Targets' };

function kindText(kind, count) {
  return kind === 'files' ? 'Files' : count === 1 ? sentence(kind) : countText(count, kind);
}

function groupBox({ id, kind, names, from, to }, served) {
  const entry = (name) => element('li', { key: name, className: 'place', data: { kind, name } },
    ...(kind === 'topic' && served.has(name) ? [element('a', { href: `#${name}` }, ...breakable(name))] : breakable(name)));
  const route = (word, jobs) => jobs.length && element('div', { key: word, className: `note ${word}` }, `${word} ${jobs.join(', ')}`);
  return element('div', { key: id, className: `places ${kind}` },
    element('div', { className: 'note kind' }, kindText(kind, names.length)),
    element('ul', {}, ...names.map(entry)), route('from', from), route('to', to));
}

/** All that needs a look, in one line, since a card may be out of view. */
function summary(jobs) {
  const states = [...new Set(jobs.map(({ state }) => state))]
    .map((state) => `${numberText(jobs.filter((job) => job.state === state).length)} ${stateText(state).toLowerCase()}`);
  const tables = jobs.flatMap((job) => job.tables);
  const stopped = tables.filter(({ stopCause }) => stopCause !== null).length;
  const scans = tables.filter(({ scanning, stopCause }) => scanning && stopCause === null).length;
  const rejected = jobs.reduce((sum, job) => sum + (job.rejected ?? 0), 0);
  return [
    `${countText(jobs.length, 'job')}: ${states.join(', ')}`,
    scans && countText(scans, 'scan'),
    stopped && countText(stopped, 'stopped table'),
    rejected && countText(rejected, 'rejected row'),
  ].filter(Boolean).join(' · ');
}

/** Draws an answer of /v1/status, or nothing for null. The `served` topics are links. */
export function drawPipeline(frame, answer, served) {
  const jobs = answer?.json.jobs ?? [];
  const column = ({ id, role, jobs: own, groups }) => element('li', { key: id, className: `step ${role}` },
    HEADINGS[role] && element('h2', {}, HEADINGS[role]),
    ...(own ? own.map((job) => jobCard(job, answer.serverAt)) : groups.map((group) => groupBox(group, served))));
  patch(frame, jobs.length ? [
    element('p', { id: 'summary', className: 'note' }, summary(jobs)),
    element('ol', { id: 'flow' }, ...columnsOf(jobs).map(column)),
  ] : []);
}
