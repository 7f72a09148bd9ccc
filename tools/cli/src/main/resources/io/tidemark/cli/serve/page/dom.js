/** A new element. Strings among its children become text nodes, so a value is never markup. */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Shows a text in an element, or hides the element if there is none. */
export function showText(node, text) {
  node.hidden = !text;
  if (node.textContent !== text) node.textContent = text;
}
