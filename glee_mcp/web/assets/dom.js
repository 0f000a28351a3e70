// Building and updating elements. Every string becomes a text node, so nothing from a game is ever read as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...present(children));
  return node;
}

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);
const h = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);

/** An element of a figure as glee_mcp.figures drew it, without the marks of a game's moves after `step`. */
function drawn([tag, attributes, ...children], step = Infinity) {
  if (attributes["data-step"] > step) return null;
  const parts = children.map((child) => (Array.isArray(child) ? drawn(child, step) : child));
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, parts);
}

/** Somebody else's text: control characters are spelled out, and its direction does not leak into ours. */
function untrusted(text) {
  const spelled = (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return h("bdi", {}, String(text).replace(/[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, spelled));
}

/** Make `parent` hold `children`, keeping the nodes that stay, and with them focus, selection and scroll. */
function update(parent, ...children) {
  const keyOf = (node) => node.dataset?.key;
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keys = new Set(wanted.map(keyOf));
  for (const old of [...parent.childNodes]) if (keyOf(old) && !keys.has(keyOf(old))) old.remove();
  const keyed = new Map([...parent.childNodes].filter(keyOf).map((node) => [keyOf(node), node]));
  wanted.forEach((next, at) => {
    const here = parent.childNodes[at] ?? null;
    const old = keyOf(next) ? keyed.get(keyOf(next)) : here && !keyOf(here) ? here : null;
    const node = old?.nodeName === next.nodeName ? patched(old, next) : next;
    if (node !== here) parent.insertBefore(node, here);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

function patched(old, next) {
  if (old.isEqualNode(next)) return old;
  if (old.nodeType === Node.TEXT_NODE) return Object.assign(old, { data: next.data });
  for (const name of old.getAttributeNames()) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The page's policy forbids the attribute, and allows the same through the style object.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  update(old, [...next.childNodes]);
  return old;
}

const NONE = "–";
const numeric = (format) => (value) => (Number.isFinite(value) ? format(value) : NONE);
const formatter = (options) => numeric(new Intl.NumberFormat("en-US", options).format);
const count = formatter({ maximumFractionDigits: 0 });
const dollars = formatter({ style: "currency", currency: "USD", trailingZeroDisplay: "stripIfInteger" });
const money = (amount) => dollars(Math.abs(amount ?? NaN) < 0.005 ? 0 : amount);
// A half goes to the even number, as in the sentences that Python writes beside it.
const evenly = formatter({ maximumFractionDigits: 0, roundingMode: "halfEven" });
const percentile = numeric((share) => evenly(share * 100));
const titled = (name) =>
  String(name)
    .replace(/_|-(?=[^-]*$)/g, " ")
    .replace(/^./, (first) => first.toUpperCase());
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

const OUTCOMES = new Map([
  ["agreement", "Deal"],
  ["timeout", "Timed out"],
  ["invalid_moves_exceeded", "Invalid moves"],
]);
const outcomeWords = (outcome) => OUTCOMES.get(outcome) ?? titled(outcome);
