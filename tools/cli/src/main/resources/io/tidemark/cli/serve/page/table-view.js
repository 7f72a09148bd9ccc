import { columnInAddress, goToColumn } from './address.js';
import { ChangeList } from './change-list.js';
import { differs, isFresh } from './changes.js';
import { Chart } from './chart.js';
import { element, patch, showText } from './dom.js';
import { distinctTexts, fullText, isNumber, secondsOf, shortText } from './values.js';
import { countText } from './wording.js';

const ROWS_SHOWN = 200;

/** A corrected value has the old one below it, where that takes no room from the columns. */
function cell(column, kind, row, change) {
  const value = row[column];
  const className = isNumber(value) ? 'number' : value === null || value === undefined ? 'null' : kind === 'time' ? 'time' : '';
  const properties = { key: column, className, title: fullText(value) };
  if (change?.kind !== 'corrected' || !differs(change, column)) return element('td', properties, shortText(value));
  const [was, now] = distinctTexts(change.old[column], value);
  return element('td', { ...properties, className: `${className} changed` }, now, element('del', { title: fullText(change.old[column]) }, was));
}

/** One table of a topic: its chart, its current rows, and its latest corrections and deletes. */
export class TableView {
  heading = element('h2', {});
  valueChoice = element('select', { className: 'column', onchange: () => goToColumn(this.name, this.valueChoice.value, this.isOnly) });
  valueLabel = element('label', {}, 'Value ', this.valueChoice);
  chartTitle = element('h3', {});
  chart = new Chart();
  chartNote = element('div', { className: 'note' });
  rowsTitle = element('h3', {});
  rowCount = element('span', { className: 'note count' });
  table = element('table', { className: 'rows' });
  highlighted = [];

  constructor(name, rows) {
    const card = (title, extra, ...body) => element('div', { className: 'card' }, element('div', { className: 'bar' }, title, extra), ...body);
    this.name = name;
    this.rows = rows;
    this.changeList = new ChangeList(rows);
    this.root = element('section', {},
      this.heading,
      card(this.chartTitle, this.valueLabel, this.chart.root, this.chartNote),
      element('div', { className: 'beside' },
        card(this.rowsTitle, this.rowCount, element('div', { className: 'scroll', tabIndex: 0 }, this.table)),
        this.changeList.root));
  }

  /** Draws again if the rows or the chosen column have changed, or a highlight has run out. */
  refresh(isOnly, asOf) {
    this.isOnly = isOnly;
    showText(this.heading, isOnly ? '' : this.name);
    showText(this.rowsTitle, asOf ? `Rows as of ${asOf}` : 'Current rows');
    const { valueColumns } = this.rows;
    const asked = columnInAddress(this.name);
    const column = valueColumns.includes(asked) ? asked : valueColumns[0];
    if (!this.rows.dirty && column === this.column && this.highlighted.every(isFresh)) return;
    this.rows.dirty = false;
    this.column = column;
    // Taken first, so that one which runs out while it is drawn is drawn again.
    this.highlighted = [...this.rows.held.values()].map((entry) => entry.change).filter(isFresh).concat(this.rows.changes.freshDeletes);
    this.drawChart();
    this.drawTable();
    this.changeList.draw();
  }

  drawChart() {
    const { timeColumn, valueColumns } = this.rows;
    patch(this.valueChoice, valueColumns.map((column) => element('option', { key: column, value: column }, column)));
    if (this.valueChoice.value !== this.column) this.valueChoice.value = this.column;
    const possible = timeColumn !== undefined && valueColumns.length > 0;
    this.valueLabel.hidden = !possible || valueColumns.length < 2;
    showText(this.chartTitle, possible ? `${this.column} over ${timeColumn}` : 'No chart');
    const note = possible ? this.chart.draw(this.rows, this.column) : 'A chart needs a timestamp column and a number.';
    showText(this.chartNote, note || (this.rows.count ? '' : 'No rows to draw.'));
  }

  /** Newest first. A row that was just deleted stays for a while, struck out. */
  drawTable() {
    const { rows } = this;
    const { timeColumn } = rows;
    const columns = [...rows.kinds.keys()];
    const gone = rows.changes.freshDeletes.reverse().map((change) => ({ identity: change.identity, row: change.row, change, copies: 1 }));
    const nameOf = (row) => rows.key.map((column) => fullText(row[column])).join();
    const shown = [...[...rows.held.values()].reverse(), ...gone]
      .map((entry) => ({ ...entry, time: secondsOf(entry.row[timeColumn]) || 0 }))
      .sort((a, b) => b.time - a.time)
      .slice(0, ROWS_SHOWN)
      .sort((a, b) => b.time - a.time || nameOf(a.row).localeCompare(nameOf(b.row), undefined, { numeric: true }))
      .flatMap((entry) => Array(Math.min(entry.copies, ROWS_SHOWN)).fill(entry))
      .slice(0, ROWS_SHOWN);
    const numbers = rows.columnsOf('fraction', 'integer');
    patch(this.table, [
      element('thead', {}, element('tr', {}, ...columns.map((column) =>
        element('th', { className: numbers.includes(column) ? 'number' : '', scope: 'col' }, column)))),
      element('tbody', {}, ...shown.map(({ identity, row, change }) => {
        const fresh = isFresh(change) ? change : null;
        return element('tr', { key: identity, className: fresh?.kind ?? '' }, ...columns.map((column) => cell(column, rows.kinds.get(column), row, fresh)));
      }))]);
    showText(this.rowCount, countText(rows.count, 'row')
      + (rows.trimmed ? ' kept, older ones let go' : '')
      + (rows.count > ROWS_SHOWN ? `; the newest ${ROWS_SHOWN} are shown` : ''));
  }

  close() {
    this.chart.close();
  }
}
