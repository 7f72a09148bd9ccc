import { element, showText } from './dom.js';
import { eventTimeText } from './wording.js';

/** A shorter drag is a click or a tap. */
const MIN_DRAG_PX = 8;

/** The axis has no finer labels. */
const MIN_SECONDS = 0.01;

/** The stretch of time that a drag across a chart has chosen, by mouse, pen or finger. */
export class Zoom {
  /** [from, to] in seconds, or null for all. */
  range = null;
  drag = null;
  note = element('span', { className: 'note' });
  reset = element('button', { className: 'reset-zoom' }, 'Reset zoom');
  root = element('div', { className: 'zoom' }, this.note, this.reset);

  constructor(frame, currentPlot, onChange) {
    Object.assign(this, { frame, currentPlot, onChange });
    frame.onpointerdown = (event) => this.press(event);
    frame.onpointermove = (event) => this.move(event);
    frame.onpointerup = (event) => this.release(event);
    frame.onpointercancel = () => this.endDrag();
    frame.ondblclick = () => this.set(null);
    this.reset.onclick = () => {
      // The button is about to be hidden, and the focus would be lost.
      frame.focus({ preventScroll: true });
      this.set(null);
    };
    this.draw();
  }

  placeOf(event) {
    const { left, width } = this.currentPlot().over.getBoundingClientRect();
    return Math.min(Math.max(event.clientX - left, 0), width);
  }

  press(event) {
    // A second finger pinches the page.
    if (!event.isPrimary || event.button !== 0) return this.endDrag();
    this.drag = { from: this.placeOf(event) };
  }

  spanOf(event) {
    if (!this.drag || !this.currentPlot()) return null;
    const [left, right] = [this.drag.from, this.placeOf(event)].sort((a, b) => a - b);
    return right - left < MIN_DRAG_PX ? null : [left, right];
  }

  move(event) {
    if (!event.buttons) return this.endDrag();
    const span = this.spanOf(event);
    if (!span) return;
    const plot = this.currentPlot();
    this.frame.setPointerCapture(event.pointerId);
    plot.setSelect({ left: span[0], width: span[1] - span[0], top: 0, height: plot.over.clientHeight }, false);
  }

  release(event) {
    const range = this.spanOf(event)?.map((place) => this.currentPlot().posToVal(place, 'x'));
    this.endDrag();
    if (range && range[1] - range[0] >= MIN_SECONDS) this.set(range);
  }

  endDrag() {
    if (this.drag) this.currentPlot()?.setSelect({ width: 0, height: 0 }, false);
    this.drag = null;
  }

  set(range) {
    this.range = range;
    this.draw();
    this.onChange();
  }

  draw() {
    this.reset.hidden = !this.range;
    if (!this.range) return showText(this.note, 'Drag across the chart to zoom.');
    const [from, to] = [Math.floor(this.range[0]), Math.ceil(this.range[1])].map(eventTimeText);
    showText(this.note, `Zoomed: ${from} to ${to.replace(from.slice(0, from.indexOf(' ') + 1), '')}`);
  }
}
