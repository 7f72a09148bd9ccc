import { Chart } from './chart.js';
import { element, showText } from './dom.js';
import { isFresh } from './rows.js';
import { fullText, isNumber, secondsOf, shortText } from './values.js';

const ROWS_SHOWN = 200;

const differs = (change, column) => change.old && fullText(change.old[column]) !== fullText(change.row[column]);

function cell(column, row, change) {
  const value = row[column];
  const className = isNumber(value) ? 'number' : value === null || value === undefined ? 'null' : '';
  const was = change?.kind === 'corrected' && differs(change, column) ? [element('del', {}, shortText(change.old[column]))] : [];
  return element('td', { className, title: fullText(value) }, ...was, shortText(value));
}

/** One table of a topic: its chart, its current rows, and its latest corrections and deletes. */
export class TableView {
  heading = element('h2', {});
  valueChoice = element('select', { onchange: () => { this.rows.dirty = true; } });
  valueLabel = element('label', {}, 'Value ', this.valueChoice);
  chartTitle = element('h3', {});
  chartFrame = element('div', { className: 'chart' });
  chartNote = element('div', { className: 'note' });
  rowCount = element('span', { className: 'note count' });
  table = element('table', { className: 'rows' });
  changeList = element('ul', { className: 'changes' });
  shown = [];
  highlighted = 0;

  constructor(name, rows) {
    const card = (title, extra, ...body) => element('div', { className: 'card' }, element('div', { className: 'bar' }, title, extra), ...body);
    const scrolling = (content) => element('div', { className: 'scroll', tabIndex: 0 }, content);
    this.name = name;
    this.rows = rows;
    this.chart = new Chart(this.chartFrame);
    this.root = element('section', {},
      this.heading,
      card(this.chartTitle, this.valueLabel, this.chartFrame, this.chartNote),
      element('div', { className: 'beside' },
        card(element('h3', {}, 'Current rows'), this.rowCount, scrolling(this.table)),
        card(element('h3', {}, 'Corrections and deletes'), '', scrolling(this.changeList))));
  }

  /** Draws again if the rows have changed, or a highlight has run out. */
  refresh(withName) {
    showText(this.heading, withName ? this.name : '');
    if (!this.rows.dirty && this.highlighted === this.countFresh()) return;
    this.rows.dirty = false;
    this.drawChart();
    this.drawTable();
    this.drawChanges();
    this.highlighted = this.countFresh();
  }

  countFresh() {
    return [...this.rows.changes, ...this.shown.map((entry) => entry.change)].filter(isFresh).length;
  }

  drawChart() {
    const { timeColumn, valueColumns } = this.rows;
    if (JSON.stringify([...this.valueChoice.options].map((option) => option.value)) !== JSON.stringify(valueColumns)) {
      this.valueChoice.replaceChildren(...valueColumns.map((column) => element('option', { value: column }, column)));
    }
    const possible = timeColumn !== undefined && valueColumns.length > 0;
    this.valueLabel.hidden = !possible || valueColumns.length < 2;
    this.chartTitle.textContent = possible ? `${this.valueChoice.value} over ${timeColumn}` : 'No chart';
    const note = possible ? this.chart.draw(this.rows, this.valueChoice.value) : 'A chart needs a timestamp column and a number.';
    showText(this.chartNote, note || (this.rows.count ? '' : 'No rows to draw.'));
  }

  /** Newest first. A row that was just deleted stays for a while, struck out. */
  drawTable() {
    const { rows } = this;
    const { timeColumn } = rows;
    const columns = [...rows.kinds.keys()];
    const gone = rows.changes.filter((change) => change.kind === 'deleted' && isFresh(change));
    const nameOf = (row) => rows.key.map((column) => fullText(row[column])).join();
    this.shown = [...[...rows.held.values()].reverse(), ...gone.map((change) => ({ row: change.row, change, copies: 1 }))]
      .map((entry) => ({ ...entry, time: secondsOf(entry.row[timeColumn]) || 0 }))
      .sort((a, b) => b.time - a.time)
      .slice(0, ROWS_SHOWN)
      .sort((a, b) => b.time - a.time || nameOf(a.row).localeCompare(nameOf(b.row), undefined, { numeric: true }))
      .flatMap((entry) => Array(Math.min(entry.copies, ROWS_SHOWN)).fill(entry))
      .slice(0, ROWS_SHOWN);
    const numbers = rows.columnsOf('fraction', 'integer');
    this.table.replaceChildren(
      element('thead', {}, element('tr', {}, ...columns.map((column) =>
        element('th', { className: numbers.includes(column) ? 'number' : '', scope: 'col' }, column)))),
      element('tbody', {}, ...this.shown.map(({ row, change }) => {
        const fresh = isFresh(change) ? change : null;
        return element('tr', { className: fresh?.kind ?? '' }, ...columns.map((column) => cell(column, row, fresh)));
      })));
    this.rowCount.textContent = `${rows.count.toLocaleString('en')} ${rows.count === 1 ? 'row' : 'rows'}`
      + (rows.trimmed ? ' kept, older ones let go' : '')
      + (rows.count > ROWS_SHOWN ? `; the newest ${ROWS_SHOWN} are shown` : '');
  }

  drawChanges() {
    const { key, changes, kinds } = this.rows;
    const items = changes.map((change) => element('li', {},
      element('span', { className: `tag ${change.kind}` }, change.kind),
      (key.length ? key : [...kinds.keys()]).map((column) => shortText(change.row[column])).join(' · '),
      ...[...kinds.keys()].filter((column) => differs(change, column)).map((column) =>
        element('div', { className: 'note' }, `${column}: ${shortText(change.old[column])} → ${shortText(change.row[column])}`))));
    this.changeList.replaceChildren(...(items.length ? items : [element('li', { className: 'note' }, 'None yet.')]));
  }

  close() {
    this.chart.close();
  }
}
