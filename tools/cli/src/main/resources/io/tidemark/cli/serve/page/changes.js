import { fullText } from './values.js';

const KEPT_OF_A_KIND = 5_000;

/** How long a change stays highlighted. */
const FRESH_MS = 10_000;

export function isFresh(change) {
  return Date.now() - change.at < FRESH_MS;
}

export function differs(change, column) {
  return Boolean(change.old) && fullText(change.old[column]) !== fullText(change.row[column]);
}

/**
 * A table's latest corrections and deletes: {kind, identity, row, old, at, madeAt, serial}. `at` is
 * when it came, or 0 for history. Each kind is kept apart, so a flood of one does not push out the other.
 */
export class Changes {
  kept = { corrected: [], deleted: [] };
  totals = { corrected: 0, deleted: 0 };

  add(change) {
    const kept = this.kept[change.kind];
    change.serial = this.totals.corrected + this.totals.deleted;
    this.totals[change.kind]++;
    if (kept.push(change) > KEPT_OF_A_KIND) kept.shift();
  }

  get isEmpty() {
    return !this.totals.corrected && !this.totals.deleted;
  }

  /** Newest first. */
  of(...kinds) {
    return kinds.flatMap((kind) => this.kept[kind]).sort((a, b) => b.serial - a.serial);
  }

  get freshDeletes() {
    return this.kept.deleted.filter(isFresh);
  }
}
