// The overview shows every node in miniature, folded or not, with a frame around the cards in view.
import { cardsInView, zoom } from "./camera.js";
import { xy } from "./layout.js";
import { nodes, virtualRoot } from "./model.js";

const SIZE = [160, 60];
const FRAME_PADDING = 3;

const overview = d3.select("#overview").attr("viewBox", [0, 0, ...SIZE]);

// Every leaf gets the same width, and every other node stands in the middle of its leaves.
function positionDots() {
  for (const node of [virtualRoot, ...nodes].reverse()) {
    node.leaves = d3.sum(node.stored, (child) => child.leaves) || 1;
  }
  for (const node of nodes) node.depth = node.parent === virtualRoot ? 0 : node.parent.depth + 1;
  const [breadth, length] = xy(...SIZE);
  const across = d3.scaleLinear([0, virtualRoot.leaves], [0, breadth]);
  // The top levels, where most samples are, get more space than the deep ones.
  const along = d3.scaleSymlog([0, d3.max(nodes, (node) => node.depth)], [0, length]).constant(4);
  let passed = 0;
  for (const node of nodes) {
    node.dot = xy(across(passed + node.leaves / 2), along(node.depth)).map(Math.round);
    if (!node.stored.length) passed++;
  }
}

// An empty branch, or the card for several branches, counts as its parent.
const dotOf = (node) => node.dot ?? node.parent.dot;

// Of a large tree's lines, most fall on the same pixels as another.
function outline(some) {
  const lines = some.map((node) => `M${node.parent.dot ?? dotOf(node)}L${dotOf(node)}`);
  return [...new Set(lines)].join("");
}

function drawFrame() {
  const dots = cardsInView().map(dotOf);
  if (!dots.length) return;
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => d3.extent(dots, (dot) => dot[axis]));
  overview
    .select("#view")
    .attr("x", left - FRAME_PADDING)
    .attr("y", top - FRAME_PADDING)
    .attr("width", right - left + 2 * FRAME_PADDING)
    .attr("height", bottom - top + 2 * FRAME_PADDING);
}

export const markPath = (path) => overview.select("#small-path").attr("d", outline(path));

export function drawOverview(onChoice) {
  positionDots();
  overview.select("#small-tree").attr("d", outline(nodes));
  zoom.on("zoom.overview", drawFrame);
  overview.on("click", (event) => {
    const [x, y] = d3.pointer(event);
    onChoice(d3.least(nodes, ({ dot }) => Math.hypot(dot[0] - x, dot[1] - y)));
  });
}
