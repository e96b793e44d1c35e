import { h, onWidth, svg } from "../base/dom.js";

/**
 * Rows of boxes, joined by lines. An edge is a pair of boxes in different rows. Pointing at a box, or focusing it,
 * highlights its lines.
 */
export function diagram(label, tiers, edges) {
  const lines = edges.map(() => svg("path", {}));
  const sheet = h(
    "div.sheet",
    svg("svg", { "aria-hidden": true }, ...lines),
    tiers.map((boxes) => h("div.tier", boxes)),
  );
  onWidth(sheet, () =>
    edges.forEach((pair, at) => {
      const [upper, lower] = pair.toSorted((one, other) => one.offsetTop - other.offsetTop);
      const [x1, x2] = [upper, lower].map((box) => box.offsetLeft + box.offsetWidth / 2);
      const [y1, y2] = [upper.offsetTop + upper.offsetHeight, lower.offsetTop];
      lines[at].setAttribute("d", `M${x1} ${y1}C${x1} ${(y1 + y2) / 2} ${x2} ${(y1 + y2) / 2} ${x2} ${y2}`);
    }),
  );
  const highlight = ({ target }) =>
    edges.forEach((pair, at) => lines[at].classList.toggle("lit", pair.includes(target.closest(".box"))));
  const frame = h(
    "div.diagram",
    { tabindex: 0, role: "group", "aria-label": label, onpointerover: highlight, onfocusin: highlight },
    sheet,
  );
  onWidth(frame, (width) => (frame.scrollLeft = (frame.scrollWidth - width) / 2));
  return frame;
}
