import { sentence } from './wording.js';

const GIVE_UP_MS = 30_000;

export function token() {
  return sessionStorage.getItem('token') ?? '';
}

/** Asks the server for some JSON again and again, and keeps the last that it gave. */
export class Poll {
  /** 'connecting', 'live', 'locked', 'reconnecting' or 'error'. */
  state = 'connecting';
  problem = '';

  /** Null, or {json, at, serverAt}: when it came by this clock, and by the server's. */
  last = null;
  round = 0;

  constructor(path, everyMs, onAnswer) {
    Object.assign(this, { path, everyMs, onAnswer });
  }

  async ask() {
    clearTimeout(this.timer);
    const round = ++this.round;
    const outcome = await this.fetch();
    // A slow answer to the token before must not undo that to the new one.
    if (round !== this.round) return;
    Object.assign(this, outcome);
    this.timer = setTimeout(() => this.ask(), this.everyMs);
    this.onAnswer();
  }

  async fetch() {
    try {
      const headers = token() ? { Authorization: `Bearer ${token()}` } : {};
      const answer = await fetch(this.path, { headers, signal: AbortSignal.timeout(GIVE_UP_MS) });
      if (answer.status === 401) return { state: 'locked', problem: token() && 'That is not the token.', last: null };
      if (!answer.ok) {
        // An error page, as of a proxy, is not fit to be read as text.
        const isText = answer.headers.get('Content-Type')?.startsWith('text/plain');
        return { state: 'error', problem: isText ? sentence((await answer.text()).trim()) : `The server answers with status ${answer.status}.` };
      }
      const serverAt = Date.parse(answer.headers.get('Date')) || Date.now();
      return { state: 'live', problem: '', last: { json: await answer.json(), at: Date.now(), serverAt } };
    } catch {
      return { state: 'reconnecting', problem: 'The server does not answer. Trying again …' };
    }
  }
}
