// What is shown is all in the address, so that Back, a reload and a bookmark work:
// #TOPIC?column=NAME, with column.TABLE=NAME in a topic of several tables, or #/pipeline.

/** No topic has a slash in its name. */
export const PIPELINE = '/pipeline';

function parts() {
  const [name, query] = location.hash.slice(1).split('?');
  return { name, choices: new URLSearchParams(query) };
}

/** The topic, PIPELINE, or nothing. */
export function nameInAddress() {
  return parts().name;
}

/** Completes an address that names nothing, with no further step for Back. */
export function completeAddress(name) {
  history.replaceState(null, '', `#${name}`);
}

export function columnInAddress(table) {
  const { choices } = parts();
  return choices.get(`column.${table}`) ?? choices.get('column');
}

export function goToColumn(table, column, isOnlyTable) {
  const { name, choices } = parts();
  choices.delete(`column.${table}`);
  choices.set(isOnlyTable ? 'column' : `column.${table}`, column);
  location.hash = `${name}?${choices}`;
}
