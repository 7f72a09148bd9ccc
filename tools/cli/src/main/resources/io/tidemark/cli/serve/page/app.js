import { completeAddress, nameInAddress, PIPELINE } from './address.js';
import { element, patch, showText } from './dom.js';
import { OpenTopic } from './open-topic.js';
import { drawPipeline } from './pipeline-view.js';
import { Poll } from './poll.js';
import { HAS_PIPELINE } from './served.js';
import { momentText } from './wording.js';

const LIST_EVERY_MS = 3_000;
const STATUS_EVERY_MS = 2_000;
const DRAW_EVERY_MS = 250;

/** Figures are old from then on, also while a request for new ones still waits. */
const STATUS_OLD_MS = 10_000;
const STATES = { connecting: 'Connecting', loading: 'Loading', live: 'Live', waiting: 'Waiting', reconnecting: 'Reconnecting', error: 'Error', locked: 'Locked' };

const byId = (id) => document.getElementById(id);
const link = (href, isCurrent, text) => element('a', { key: text, href, ariaCurrent: isCurrent ? 'page' : null }, text);

const listing = new Poll('v1/topics', LIST_EVERY_MS, choose);
const status = HAS_PIPELINE ? new Poll('v1/status', STATUS_EVERY_MS, choose) : null;
let showsPipeline = false;
let open = null;
let lastTopicAddress = '';
let drawTimer;

/** Opens what the address names, or else the pipeline or the first topic; and a topic again if it has been created anew. */
function choose() {
  const topics = listing.last?.json.topics ?? [];
  const first = status ? PIPELINE : topics[0]?.topic;
  if (first && (!nameInAddress() || (nameInAddress() === PIPELINE && !status))) completeAddress(first);
  showsPipeline = status !== null && nameInAddress() === PIPELINE;
  const name = (listing.last && nameInAddress() !== PIPELINE && nameInAddress()) || undefined;
  const id = topics.find(({ topic }) => topic === name)?.topicId;
  if (name !== open?.name || (id && id !== open.id)) {
    open?.close();
    open = name ? new OpenTopic(name, id, byId('tables')) : null;
  }
  if (id) lastTopicAddress = location.hash;
  const names = topics.map(({ topic }) => topic);
  patch(byId('topics'), names.map((topic) => link(`#${topic}`, topic === name, topic)));
  patch(byId('views'), status && (names.length || !showsPipeline) ? [
    link(`#${PIPELINE}`, showsPipeline, 'Pipeline'),
    names.length && link(lastTopicAddress || `#${names[0]}`, !showsPipeline, 'Topics')] : []);
  document.body.classList.toggle('pipeline', showsPipeline);
  drawPipeline(byId('pipeline'), showsPipeline ? status.last : null, new Set(names));
  draw();
}

/** How the shown view fares, and when its data was last known to be current. */
function condition() {
  if (!showsPipeline) {
    const { state, problem } = listing.state === 'live' && open ? open.connection : listing;
    return { state, problem, at: open && !open.isEmpty && open.connection.currentAt };
  }
  const at = status.last?.at;
  return status.state === 'live' && Date.now() - at > STATUS_OLD_MS
    ? { state: 'waiting', problem: 'The server is slow to answer.', at }
    : { state: status.state, problem: status.problem, at };
}

function emptyText() {
  if (showsPipeline) return status.last.json.jobs.length ? '' : 'No jobs yet. They show here once they run.';
  if (!open) return 'No topics yet. Run a script with CREATE TOPIC, and it shows here.';
  return open.isEmpty ? 'This topic has no rows yet. They show here as they arrive.' : '';
}

function draw() {
  const startedMs = performance.now();
  const { state, problem, at } = condition();
  const asOf = problem && at ? momentText(at) : '';
  const title = showsPipeline ? 'Pipeline' : open?.name ?? '';
  showText(byId('state'), STATES[state]);
  showText(byId('problem'), problem);
  showText(byId('as-of'), asOf && `Not current: the last data is from ${asOf}.`);
  byId('state').className = byId('notice').className = state;
  byId('notice').hidden = !problem;
  byId('login').hidden = state !== 'locked';
  byId('pipeline').classList.toggle('old', asOf !== '');
  showText(byId('title'), title);
  document.title = title ? `${title} · Tidemark` : 'Tidemark';
  showText(byId('empty'), state === 'live' ? emptyText() : '');
  byId('tables').hidden = !open || open.isEmpty;
  if (open && !open.isEmpty) open.refresh(asOf);
  clearTimeout(drawTimer);
  // A large table is drawn less often, so that the page still answers.
  drawTimer = setTimeout(draw, Math.max(DRAW_EVERY_MS, 4 * (performance.now() - startedMs)));
}

function ask() {
  listing.ask();
  status?.ask();
}

byId('login').onsubmit = (event) => {
  event.preventDefault();
  // A header cannot hold other characters, and no token has them.
  sessionStorage.setItem('token', byId('token').value.trim().replace(/[^!-~]/g, '?'));
  byId('token').value = '';
  ask();
};
addEventListener('hashchange', () => {
  const focused = document.activeElement;
  choose();
  // A link in the pipeline goes with it, and the keyboard would start again at the top.
  if (!focused.isConnected) byId('title').focus();
});
ask();
choose();
