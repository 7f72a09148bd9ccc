import { Changes } from './changes.js';
import { isNumber, isRow, secondsOf } from './values.js';

/** Beyond this, the rows that came first are let go. */
const MAX_ROWS = 50_000;

/**
 * The change in a message. As in `subscribe`, an object that is no Debezium message is the insert
 * of that object, and other text the insert of a row with one column.
 */
export function changeIn({ key, value }) {
  const message = isRow(value?.payload) ? value.payload : value;
  const keyFields = isRow(key?.payload) ? key.payload : key;
  const keyRow = isRow(keyFields)
    ? Object.fromEntries(Object.entries(keyFields).filter(([column]) => column !== '__table'))
    : null;
  const before = message.op === 'd' ? (message.before ?? keyRow) : message.before;
  if (!['r', 'c', 'u', 'd'].includes(message.op) || !isRow(message.op === 'd' ? before : message.after)) {
    return { table: '', keyRow: null, before: null, after: isRow(value) ? value : { message: value } };
  }
  const after = message.op === 'd' ? null : message.after;
  return { table: String(message.source?.table ?? ''), keyRow, before, after, madeAt: message.ts_ms };
}

/** The current rows of one table, and what has lately happened to them. */
export class Rows {
  /** For each column: 'time', 'fraction', 'integer', 'text', or null while it has only been NULL. */
  kinds = new Map();
  key = [];

  /** By identity: {identity, row, copies, change}. Only a table without a key has several copies of a row. */
  held = new Map();
  changes = new Changes();
  count = 0;
  trimmed = false;
  dirty = true;

  /** Takes a table's columns and key, as the server tells them. */
  describe({ columns, key }) {
    for (const { name, type } of columns) {
      this.kinds.set(name,
        type.startsWith('TIMESTAMP') ? 'time'
        : /^(DOUBLE|FLOAT|DECIMAL)/.test(type) ? 'fraction'
        : /^(TINY|SMALL|BIG)?INT$/.test(type) ? 'integer'
        : 'text');
    }
    this.key = key;
    this.dirty = true;
  }

  /** Only a `live` change is highlighted, and not the history that is read at the start. */
  apply({ keyRow, before, after, madeAt }, live) {
    const at = live ? Date.now() : 0;
    this.learn(after ?? before, keyRow);
    const old = keyRow ? this.remove(JSON.stringify(keyRow)) : before && this.remove(JSON.stringify(before));
    const identity = JSON.stringify(keyRow ?? after ?? before);
    const kind = !after ? 'deleted' : old ? 'corrected' : 'new';
    const change = { kind, identity, row: after ?? old ?? before, old, at, madeAt: Number.isFinite(madeAt) && madeAt > 0 ? madeAt : at };
    if (after) this.add(identity, after, change);
    if (kind !== 'new') this.changes.add(change);
    this.dirty = true;
  }

  learn(row, keyRow) {
    for (const [column, value] of Object.entries(row)) {
      if (!this.kinds.get(column)) {
        this.kinds.set(column,
          value === null ? null
          : isNumber(value) ? (Number.isInteger(Number(value)) ? 'integer' : 'fraction')
          : Number.isNaN(secondsOf(value)) ? 'text' : 'time');
      }
    }
    if (keyRow && !this.key.length) this.key = Object.keys(keyRow);
  }

  remove(identity) {
    const entry = this.held.get(identity);
    if (!entry) return null;
    if (--entry.copies === 0) this.held.delete(identity);
    this.count--;
    return entry.row;
  }

  add(identity, row, change) {
    this.held.set(identity, { identity, row, change, copies: 1 + (this.held.get(identity)?.copies ?? 0) });
    this.count++;
    if (this.held.size > MAX_ROWS) this.trim();
  }

  /** A tenth at once, since finding a map's first entry is slow after many deletes. */
  trim() {
    for (const [identity, { copies }] of this.held) {
      if (this.held.size <= 0.9 * MAX_ROWS) break;
      this.held.delete(identity);
      this.count -= copies;
    }
    this.trimmed = true;
  }

  columnsOf(...kinds) {
    return [...this.kinds.keys()].filter((column) => kinds.includes(this.kinds.get(column)));
  }

  /** The event time: the first timestamp. */
  get timeColumn() {
    return this.columnsOf('time')[0];
  }

  /** What tells the chart's lines apart: the key without its window, or else the first text. */
  get partitionColumns() {
    const times = this.columnsOf('time');
    return this.key.some((column) => times.includes(column))
      ? this.key.filter((column) => !times.includes(column) && column !== '_wseq')
      : this.columnsOf('text').filter((column) => !this.key.includes(column)).slice(0, 1);
  }

  get valueColumns() {
    return [...this.columnsOf('fraction'), ...this.columnsOf('integer')].filter((column) => !this.key.includes(column));
  }
}
