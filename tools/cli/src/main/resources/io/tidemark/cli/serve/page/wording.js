const twoDigits = (number) => String(number).padStart(2, '0');

export function numberText(number) {
  return number.toLocaleString('en');
}

export function countText(number, noun) {
  return `${numberText(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/** As `tidemark status` words it. */
export function durationText(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  return seconds < 120 ? `${seconds} s` : minutes < 120 ? `${minutes} min` : `${numberText(Math.floor(minutes / 60))} h`;
}

export function bytesText(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

/** A moment on the user's own clock, with its day unless that is today. */
export function momentText(ms) {
  const dayOf = (date) => [date.getFullYear(), date.getMonth() + 1, date.getDate()].map(twoDigits).join('-');
  const date = new Date(ms);
  const time = date.toTimeString().slice(0, 8);
  return dayOf(date) === dayOf(new Date()) ? time : `${dayOf(date)} ${time}`;
}

/** A time on a chart's axis, as the rows have it. */
export function eventTimeText(seconds) {
  return new Date(Math.round(seconds * 1000)).toISOString().replace('T', ' ').replace(/(\.000)?Z$/, '');
}

export function sentence(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
