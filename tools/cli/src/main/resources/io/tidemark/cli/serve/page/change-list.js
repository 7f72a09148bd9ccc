import { differs } from './changes.js';
import { element, patch, showText } from './dom.js';
import { distinctTexts, fullText, shortText } from './values.js';
import { momentText, numberText } from './wording.js';

const SHOWN = 200;
const KINDS = [['All', ['corrected', 'deleted']], ['Corrections', ['corrected']], ['Deletes', ['deleted']]];

/** All of a change's values as one text, in full and as they are shown. Made once, since each redraw searches. */
function searchTextOf(change) {
  change.searchText ??= [change.row, change.old ?? {}].flatMap(Object.values)
    .map((value) => `${fullText(value)} ${shortText(value)}`).join(' ').toLowerCase();
  return change.searchText;
}

/** A table's corrections and deletes, which can be narrowed by their kind and their values. */
export class ChangeList {
  kindChoice = element('select', { className: 'change-kind', ariaLabel: 'Kind of change', onchange: () => this.narrow() });
  search = element('input', { className: 'change-search', type: 'search', placeholder: 'Find', ariaLabel: 'Find a change', oninput: () => this.narrow() });
  filters = element('div', { className: 'filters' }, this.kindChoice, this.search);
  list = element('ul', { className: 'changes' });
  scroller = element('div', { className: 'scroll', tabIndex: 0 }, this.list);
  note = element('div', { className: 'note' });
  root = element('div', { className: 'card' },
    element('div', { className: 'bar' }, element('h3', {}, 'Corrections and deletes')), this.filters, this.scroller, this.note);

  constructor(rows) {
    this.rows = rows;
  }

  narrow() {
    this.draw();
    this.scroller.scrollTop = 0;
  }

  draw() {
    const { changes } = this.rows;
    const total = (kinds) => kinds.reduce((sum, kind) => sum + changes.totals[kind], 0);
    // An open menu would flicker as its counts change.
    if (document.activeElement !== this.kindChoice) {
      patch(this.kindChoice, KINDS.map(([name, kinds]) => element('option', { value: name }, `${name} (${numberText(total(kinds))})`)));
    }
    const [, kinds] = KINDS[this.kindChoice.selectedIndex];
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const kept = changes.of(...kinds);
    const found = kept.filter((change) => words.every((word) => searchTextOf(change).includes(word)));
    this.filters.hidden = changes.isEmpty;
    patch(this.list, found.length
      ? found.slice(0, SHOWN).map((change) => this.item(change))
      : [element('li', { className: 'note' }, words.length ? 'None found.' : 'None yet.')]);
    showText(this.note, [
      found.length > SHOWN && `The newest ${SHOWN} of ${numberText(found.length)} are shown.`,
      kept.length < total(kinds) && `The oldest ${numberText(total(kinds) - kept.length)} were let go.`,
    ].filter(Boolean).join(' '));
  }

  item(change) {
    const { kind, row, old, madeAt } = change;
    const columns = [...this.rows.kinds.keys()];
    const naming = this.rows.key.length ? this.rows.key : columns;
    const details = kind === 'deleted'
      ? columns.filter((column) => !naming.includes(column) && column in row).map((column) => `${column}: ${shortText(row[column])}`)
      : columns.filter((column) => differs(change, column)).map((column) => `${column}: ${distinctTexts(old[column], row[column]).join(' → ')}`);
    return element('li', { key: change.serial },
      element('div', { className: 'when' },
        element('span', { className: `tag ${kind}` }, kind),
        element('span', { className: 'note time' }, madeAt ? `at ${momentText(madeAt)}` : 'before this topic was opened')),
      element('div', { className: 'what' }, naming.map((column) => shortText(row[column])).join(' · ')),
      ...details.map((text) => element('div', { className: 'note values' }, text)));
  }
}
