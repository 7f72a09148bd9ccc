import { Connection } from './connection.js';
import { element, showText } from './dom.js';
import { changeIn, Rows } from './rows.js';
import { TableView } from './table-view.js';

const LIST_EVERY_MS = 3_000;
const DRAW_EVERY_MS = 250;
const STATES = { connecting: 'Connecting', loading: 'Loading', live: 'Live', reconnecting: 'Reconnecting', error: 'Error', locked: 'Locked' };

const byId = (id) => document.getElementById(id);

/** The topic that is shown, with a view for each of its tables. */
class OpenTopic {
  views = new Map();

  constructor(name, id) {
    this.name = name;
    this.id = id;
    this.connection = new Connection(name, token(), this);
  }

  rowsOf(table) {
    if (!this.views.has(table)) {
      this.views.set(table, new TableView(table, new Rows()));
      byId('tables').append(this.views.get(table).root);
    }
    return this.views.get(table).rows;
  }

  describe(tables) {
    tables.forEach((meta) => this.rowsOf(meta.table).describe(meta));
  }

  take(message, live) {
    if (message.meta) return this.describe([message.meta]);
    const change = changeIn(message);
    this.rowsOf(change.table).apply(change, live);
  }

  get isEmpty() {
    return [...this.views.values()].every(({ rows }) => !rows.count && !rows.changes.length);
  }

  close() {
    this.connection.close();
    this.views.forEach((view) => view.close());
    byId('tables').replaceChildren();
  }
}

/** What the last request for the topics gave. */
let listing = { state: 'connecting', problem: '', topics: null };
let open = null;
let listTimer;

function token() {
  return sessionStorage.getItem('token') ?? '';
}

async function fetchListing() {
  const { topics } = listing;
  try {
    const answer = await fetch('v1/topics', { headers: token() ? { Authorization: `Bearer ${token()}` } : {} });
    if (answer.ok) return { state: 'live', problem: '', topics: (await answer.json()).topics };
    if (answer.status === 401) return { state: 'locked', problem: token() && 'That is not the token.', topics: null };
    return { state: 'error', problem: await answer.text(), topics };
  } catch {
    return { state: 'reconnecting', problem: 'The server does not answer. Trying again …', topics };
  }
}

async function list() {
  listing = await fetchListing();
  choose();
  clearTimeout(listTimer);
  listTimer = setTimeout(list, LIST_EVERY_MS);
}

/** Opens the topic in the address, or the first; and again if it has been created anew. */
function choose() {
  const topics = listing.topics ?? [];
  const name = listing.topics && (location.hash.slice(1) || open?.name || topics[0]?.topic);
  const id = topics.find(({ topic }) => topic === name)?.topicId;
  if (name !== open?.name || (id && id !== open.id)) {
    open?.close();
    open = name ? new OpenTopic(name, id) : null;
  }
  const links = topics.map(({ topic }) => element('a', { href: `#${topic}`, ariaCurrent: topic === name ? 'page' : null }, topic));
  const nav = byId('topics');
  if (links.length !== nav.children.length || links.some((link, i) => !link.isEqualNode(nav.children[i]))) nav.replaceChildren(...links);
}

function draw() {
  const startedMs = performance.now();
  const { state, problem } = listing.state === 'live' && open ? open.connection : listing;
  showText(byId('state'), STATES[state]);
  showText(byId('problem'), problem);
  byId('state').className = state;
  byId('problem').className = state === 'reconnecting' ? state : 'error';
  byId('login').hidden = state !== 'locked';
  showText(byId('title'), open?.name ?? '');
  document.title = open ? `${open.name} · Tidemark` : 'Tidemark';
  showText(byId('empty'), state !== 'live' ? ''
    : !open ? 'No topics yet. Run a script with CREATE TOPIC, and it shows here.'
    : open.isEmpty ? 'This topic has no rows yet. They show here as they arrive.' : '');
  byId('tables').hidden = !open || open.isEmpty;
  if (open && !open.isEmpty) open.views.forEach((view) => view.refresh(open.views.size > 1));
  // A large table is drawn less often, so that the page still answers.
  setTimeout(draw, Math.max(DRAW_EVERY_MS, 4 * (performance.now() - startedMs)));
}

byId('login').onsubmit = (event) => {
  event.preventDefault();
  // A header cannot hold other characters, and no token has them.
  sessionStorage.setItem('token', byId('token').value.trim().replace(/[^!-~]/g, '?'));
  byId('token').value = '';
  list();
};
addEventListener('hashchange', choose);
list();
draw();
