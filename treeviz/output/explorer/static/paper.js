// Printing. Paper gets as much of the view as is legible on one page.
import { clamp, draw, SCALES, scaleFor, stage } from "./camera.js";
import { extent, foldUntil, visible, xy } from "./layout.js";

// What A4 and Letter both leave inside their margins, in pixels.
const PAPER = { long: 940, short: 690, heading: 110 };

const paperFor = ([width, height]) =>
  width > height
    ? [PAPER.long, PAPER.short - PAPER.heading]
    : [PAPER.short, PAPER.long - PAPER.heading];
const fitsPaper = (size) => scaleFor(size, paperFor(size)) >= SCALES.narrow;

// A tree that no folding fits to the page is cut off around `node`.
function aimAtPaper(node) {
  const paper = paperFor(extent);
  const k = clamp(scaleFor(extent, paper), SCALES.narrow, 1);
  const [x, y] = xy(node.slot.centre, node.slot.top).map((at, axis) =>
    clamp(paper[axis] / 2 - k * at, Math.min(paper[axis] - k * extent[axis], 0), 0),
  );
  const indent = Math.max(paper[0] - k * extent[0], 0) / 2;
  document.body.classList.toggle("wide", extent[0] > extent[1]);
  stage.style.setProperty("--on-paper", `translate(${x + indent + 3}px, ${y + 3}px) scale(${k})`);
  stage.style.setProperty("--paper-height", `${Math.min(k * extent[1], paper[1]) + 6}px`);
}

// Fold all that must go but the nodes in `kept`. Returns what gives the screen its own view back.
export function arrangeForPaper(selected, kept) {
  const before = visible.map((node) => [node, node.shown]);
  foldUntil(fitsPaper, kept);
  aimAtPaper(visible.includes(selected) ? selected : visible[0]);
  return () => {
    for (const [node, shown] of before) node.shown = shown;
    draw();
  };
}
