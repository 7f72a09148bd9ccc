import { parseJson } from './values.js';
import { sentence } from './wording.js';

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5_000;

/** The server sends a frame every 5 s. */
const SILENCE_MS = 20_000;

function protocols(token) {
  const encoded = btoa(token).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
  return token ? ['tidemark.v1', `tidemark.token.${encoded}`] : ['tidemark.v1'];
}

/** Reads a topic from its start. After a lost connection it goes on where it was. */
export class Connection {
  /** 'connecting', 'loading' while it reads what the topic already held, 'live', 'reconnecting' or 'error'. */
  state = 'connecting';
  problem = '';
  position = {};
  retryMs = FIRST_RETRY_MS;

  /** When the server last sent messages, or said that there are none. */
  currentAt = null;

  /** The reader has describe(tables) and take(message, live). */
  constructor(topic, token, reader) {
    Object.assign(this, { topic, token, reader });
    this.open();
  }

  open() {
    const address = new URL('v1/subscribe', location.href);
    address.protocol = address.protocol.replace('http', 'ws');
    this.socket = new WebSocket(address, protocols(this.token));
    this.socket.onopen = () => this.socket.send(
      JSON.stringify({ type: 'subscribe', topic: this.topic, topicId: this.topicId, position: this.position }));
    this.socket.onmessage = ({ data }) => this.receive(parseJson(data));
    this.socket.onclose = () => this.retry('The connection to the server was lost.');
    this.expectFrame();
  }

  expectFrame() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry('The server does not answer.'), SILENCE_MS);
  }

  receive(frame) {
    this.expectFrame();
    if (frame.type === 'subscribed') {
      this.topicId = frame.topicId;
      this.end ??= frame.end;
      this.reader.describe(frame.tables);
      Object.assign(this, { state: 'loading', problem: '', retryMs: FIRST_RETRY_MS });
    } else if (frame.type === 'messages') {
      frame.messages.forEach((message) => this.reader.take(message, message.offset >= (this.end[message.partition] ?? 0)));
      Object.assign(this.position, frame.position);
      this.currentAt = Date.now();
      if (Object.entries(this.end).every(([partition, end]) => this.position[partition] >= end)) this.state = 'live';
    } else if (frame.type === 'error') {
      const problem = sentence(frame.message);
      if (frame.code === 'unavailable') return this.retry(problem);
      this.close();
      Object.assign(this, { state: 'error', problem });
    }
  }

  retry(problem) {
    this.close();
    Object.assign(this, { state: 'reconnecting', problem: `${problem} Trying again …` });
    this.timer = setTimeout(() => this.open(), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, LAST_RETRY_MS);
  }

  close() {
    clearTimeout(this.timer);
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }
}
