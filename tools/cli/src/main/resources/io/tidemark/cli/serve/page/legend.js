import { element, patch } from './dom.js';
import { shortText } from './values.js';
import { eventTimeText } from './wording.js';

const latest = (times) => times.reduce((a, b) => Math.max(a, b));

/** Each line's value at the hovered time, or else its newest. A click on a name hides its line. */
export class Legend {
  root = element('div', { className: 'legend' });
  hidden = new Set();
  lines = [];

  constructor(onChoice) {
    this.onChoice = onChoice;
  }

  shows(name) {
    return !this.hidden.has(name);
  }

  describe(timeColumn, lines, colours) {
    this.timeColumn = timeColumn;
    this.lines = lines.map(({ name, points }) => ({ name, points, colour: colours.get(name), newest: latest([...points.keys()]) }));
    this.draw();
  }

  /** Undefined when the pointer has left. */
  hover(time) {
    this.hovered = time;
    this.draw();
  }

  toggle(name) {
    if (!this.hidden.delete(name)) this.hidden.add(name);
    this.draw();
    this.onChoice();
  }

  draw() {
    if (!this.lines.length) return;
    const time = this.hovered ?? latest(this.lines.map(({ newest }) => newest));
    patch(this.root, [
      element('span', { className: 'u-series' },
        element('span', { className: 'u-label' }, this.timeColumn), ' ', element('span', { className: 'u-value' }, eventTimeText(time))),
      ...this.lines.map((line) => this.entry(line, time))]);
    // Not through patch, since the page's policy forbids a style attribute.
    this.root.querySelectorAll('.u-marker').forEach((marker, i) => { marker.style.borderColor = this.lines[i].colour; });
  }

  entry({ name, points, newest }, time) {
    const own = this.hovered ?? newest;
    const value = points.get(own) ?? null;
    // A line that ended earlier must not seem to have its value now.
    const [day, clock] = eventTimeText(own).split(' ');
    const ended = own !== time && element('span', { className: 'note ended' }, ` at ${eventTimeText(time).startsWith(day) ? clock : `${day} ${clock}`}`);
    return element('span', { key: `line ${name}`, className: 'u-series' },
      element('button', { ariaPressed: String(this.shows(name)), title: name, onclick: () => this.toggle(name) },
        element('span', { className: 'u-marker' }), element('span', { className: 'u-label' }, name)),
      ' ', element('span', { className: 'u-value' }, value === null ? '--' : shortText(value)), ended);
  }
}
