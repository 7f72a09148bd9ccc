/** A new element. Strings among its children become text nodes, so a value is never markup. */
export function element(tag, { data, ...properties }, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  Object.assign(node.dataset, data);
  node.append(...children.filter(Boolean));
  return node;
}

/** Shows a text in an element, or hides the element if there is none. */
export function showText(node, text) {
  node.hidden = !text;
  patch(node, text ? [new Text(text)] : []);
}

/**
 * Makes an element's children look like the wanted ones, but keeps the nodes that it has, since the
 * selection, the focus and scroll positions hang on them. Siblings are matched by their `key`
 * property, or else in order. A kept node keeps its first event handlers.
 */
export function patch(parent, wanted) {
  const keyOf = (node) => `${node.nodeName} ${node.key ?? ''}`;
  const spare = new Map();
  for (const node of parent.childNodes) spare.set(keyOf(node), [...(spare.get(keyOf(node)) ?? []), node]);
  const nodes = wanted.filter(Boolean).map((model) => {
    const node = spare.get(keyOf(model))?.shift();
    if (node) update(node, model);
    return node ?? model;
  });
  [...spare.values()].flat().forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const node of nodes) {
    // A move would end the selection or the focus, so the others move around such a node.
    if (node === next || (node.parentNode === parent && follows(node, next) && isInUse(node))) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function follows(node, other) {
  return other && other.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING;
}

function isInUse(node) {
  const selection = getSelection();
  return node.contains(document.activeElement) || (selection.rangeCount > 0 && selection.getRangeAt(0).intersectsNode(node));
}

function update(node, model) {
  if (node instanceof Text) return updateText(node, model.data);
  for (const name of node.getAttributeNames()) {
    // The user opens a <details>, and a style is only ever set on the shown node.
    if (name !== 'open' && name !== 'style' && !model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  patch(node, [...model.childNodes]);
}

/** Replaces only the part that differs, so that a selection of the rest stays. */
function updateText(node, text) {
  const old = node.data;
  if (old === text) return;
  const shorter = Math.min(old.length, text.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && old[head] === text[head]) head++;
  while (head + tail < shorter && old.at(-1 - tail) === text.at(-1 - tail)) tail++;
  node.replaceData(head, old.length - head - tail, text.slice(head, text.length - tail));
}
