import { Connection } from './connection.js';
import { token } from './poll.js';
import { changeIn, Rows } from './rows.js';
import { TableView } from './table-view.js';

/** The topic that is shown, with a view for each of its tables. */
export class OpenTopic {
  views = new Map();

  constructor(name, id, frame) {
    Object.assign(this, { name, id, frame });
    this.connection = new Connection(name, token(), this);
  }

  rowsOf(table) {
    if (!this.views.has(table)) {
      this.views.set(table, new TableView(table, new Rows()));
      this.frame.append(this.views.get(table).root);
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
    return [...this.views.values()].every(({ rows }) => !rows.count && rows.changes.isEmpty);
  }

  /** `asOf` is the time of rows that are no longer current, or else empty. */
  refresh(asOf) {
    this.views.forEach((view) => view.refresh(this.views.size === 1, asOf));
  }

  close() {
    this.connection.close();
    this.views.forEach((view) => view.close());
    this.frame.replaceChildren();
  }
}
