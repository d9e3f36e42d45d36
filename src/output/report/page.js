// A button's data-walk holds the index of the start state, then those of the edges.
const buttons = [...document.querySelectorAll(".picker button")];
const states = document.querySelectorAll(".graph .state");
const edges = document.querySelectorAll(".graph .edge");
const MAX_SHOWN_STEPS = 4;

/** @type {(element: Element, name: string) => number[]} */
const parseNumberAttribute = (element, name) =>
  (element.getAttribute(name) ?? "").split(" ").map(Number);

/** @param {Element} selectedButton */
function highlightWalk(selectedButton) {
  buttons.forEach((button) =>
    button.setAttribute("aria-pressed", String(button === selectedButton)),
  );
  const [start, ...walk] = parseNumberAttribute(selectedButton, "data-walk");
  /** @type {number[][]} */
  const steps = Array.from(edges, () => []);
  walk.forEach((edge, step) => steps[edge].push(step + 1));
  const targets = walk.flatMap((edge) => parseNumberAttribute(edges[edge], "data-to"));
  const visited = new Set([start, ...targets]);
  states.forEach((state, index) => state.classList.toggle("on", visited.has(index)));
  edges.forEach((edge, index) => {
    const numbers = steps[index];
    const ellipsis = numbers.length > MAX_SHOWN_STEPS ? "…" : "";
    edge.classList.toggle("on", numbers.length > 0);
    const label = `${numbers.slice(0, MAX_SHOWN_STEPS)}${ellipsis} `;
    edge.querySelector(".steps")?.replaceChildren(label);
  });
}

buttons.forEach((button) => button.addEventListener("click", () => highlightWalk(button)));
buttons.slice(0, 1).forEach(highlightWalk);
// Scrolls a wide graph so that its start state is centred.
const viewport = document.querySelector("#graph .scroll");
const startState = document.querySelector(".graph .start");
if (viewport && startState) {
  const offset = startState.getBoundingClientRect().left - viewport.getBoundingClientRect().left;
  viewport.scrollLeft = offset - viewport.clientWidth / 2;
}
