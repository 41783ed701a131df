// Laying out the unfolded nodes, and moving about them. Only those are ever drawn.
import { cardElement, make } from "./cards.js";
import { data, ground, unpack } from "./model.js";

const STEM = 14;
const CORNER = 8;
const MARGIN = 20;
const LEGIBLE = 0.8;
// What A4 and Letter both leave inside their margins, in pixels.
const PAPER = { long: 940, short: 690, heading: 130 };

export const stage = document.getElementById("stage");
const world = document.getElementById("world");
const xy = (across, along) => (data.isSideways ? [along, across] : [across, along]);
let extent = [1, 1];
export let visible = [];

const zoom = d3
  .zoom()
  .scaleExtent([0.002, 3])
  .clickDistance(4)
  .on("zoom", ({ transform: { x, y, k } }) => {
    world.style.transform = `translate(${x}px, ${y}px) scale(${k})`;
  });
const camera = d3.select(stage).call(zoom).on("dblclick.zoom", null);

function build(spot) {
  const card = unpack(spot.card);
  const branch = spot.parent !== ground && make("div.branch", card.branch);
  spot.element = cardElement(card);
  spot.handle = make("div.handle");
  spot.element.append(spot.handle);
  spot.element.spot = spot;
  spot.element.role = "treeitem";
  spot.element.tabIndex = -1;
  spot.element.dataset.link = spot.link;
  spot.drawn = { card, branch };
  return make(`div.place.${card.emphasis}`, branch, spot.element);
}

function refresh(spot, level) {
  const isOpen = spot.shown.length > 0;
  const text = isOpen ? "−" : spot.hides || spot.drawn.card.hides;
  spot.element.ariaLevel = level;
  spot.element.ariaExpanded = spot.children.length ? String(isOpen) : null;
  spot.handle.classList.toggle("open", isOpen);
  spot.handle.textContent = text;
}

function measure(spot) {
  const size = (element) => (element ? xy(element.offsetWidth, element.offsetHeight) : [0, 0]);
  const [[across, along], [width, lead]] = [size(spot.element), size(spot.drawn.branch)];
  spot.box = { across: Math.max(across, width), along, lead: lead + 8 };
}

function arrange(root, nodes) {
  const gap = (a, b) =>
    (a.data.box.across + b.data.box.across) / 2 + (a.parent === b.parent ? 16 : 26);
  d3.tree().nodeSize([1, 1]).separation(gap)(root);
  const left = d3.min(nodes, (node) => node.x - node.data.box.across / 2);
  let top = 0;
  for (const [depth, level] of d3.group(nodes, (node) => node.depth)) {
    const lead = depth > 1 ? d3.max(level, (node) => node.data.box.lead) + STEM : 0;
    for (const { data: spot, x } of level) {
      Object.assign(spot.box, { centre: x - left, fork: top, top: top + lead });
    }
    top += lead + d3.max(level, (node) => node.data.box.along) + STEM;
  }
  extent = xy(d3.max(nodes, (node) => node.x + node.data.box.across / 2) - left, top);
}

function elbow({ box, parent: { box: from } }) {
  const at = (across, along) => xy(across, along).join();
  const radius = Math.min(CORNER, Math.abs(box.centre - from.centre) / 2);
  const turn = Math.sign(box.centre - from.centre) * radius;
  return `M${at(from.centre, from.top + from.along)} L${at(from.centre, box.fork - radius)}
    Q${at(from.centre, box.fork)} ${at(from.centre + turn, box.fork)} L${at(box.centre - turn, box.fork)}
    Q${at(box.centre, box.fork)} ${at(box.centre, box.fork + radius)} L${at(box.centre, box.top)}`;
}

function drawEdges() {
  const isBold = (spot) => spot.isLit || spot.drawn.card.emphasis === "strong";
  const edges = d3.sort(
    visible.filter((spot) => spot.parent !== ground),
    (spot) => Number(isBold(spot)),
  );
  d3.select("#edges")
    .selectAll("path")
    .data(edges)
    .join("path")
    .attr("d", elbow)
    .attr("class", (spot) => (spot.isLit ? "lit" : null))
    .attr("stroke", (spot) => spot.drawn.card.look.edge)
    .attr("stroke-width", (spot) => spot.drawn.card.edgeWidth * 1.25)
    .attr("stroke-dasharray", (spot) => (spot.drawn.card.look.is_dashed ? "5 4" : null));
}

function preparePaper() {
  const isWide = extent[0] > extent[1];
  const [width, height] = isWide ? [PAPER.long, PAPER.short] : [PAPER.short, PAPER.long];
  const scale = Math.min(1, width / extent[0], (height - PAPER.heading) / extent[1]);
  document.body.classList.toggle("wide", isWide);
  stage.style.setProperty("--print-scale", scale);
  stage.style.setProperty("--print-height", `${extent[1] * scale + 4}px`);
}

// The anchor stays where it is on the screen, however the others move.
export function draw(anchor) {
  const before = anchor?.box && xy(anchor.box.centre, anchor.box.top);
  const root = d3.hierarchy(ground, (spot) => spot.shown);
  const nodes = root.descendants().slice(1);
  visible = nodes.map((node) => node.data);
  d3.select("#cards")
    .selectChildren()
    .data(visible, (spot) => spot.place)
    .join((entering) => entering.append(build))
    .classed("lit", (spot) => spot.isLit);
  for (const node of nodes) refresh(node.data, node.depth);
  visible.forEach(measure);
  arrange(root, nodes);
  for (const { element, box } of visible) {
    const [x, y] = xy(box.centre, box.top);
    Object.assign(element.parentNode.style, { left: `${x}px`, top: `${y}px` });
  }
  drawEdges();
  preparePaper();
  if (before) {
    const after = xy(anchor.box.centre, anchor.box.top);
    camera.call(zoom.translateBy, before[0] - after[0], before[1] - after[1]);
  }
}

function frame([left, top], [right, bottom]) {
  const fitting = Math.min(
    (stage.clientWidth - 2 * MARGIN) / (right - left),
    (stage.clientHeight - 2 * MARGIN) / (bottom - top),
  );
  const scale = Math.min(fitting, 1.1);
  camera.call(zoom.scaleTo, scale).call(zoom.translateTo, (left + right) / 2, (top + bottom) / 2);
}

export const fit = () => frame([0, 0], extent);
export const zoomBy = (factor) => camera.call(zoom.scaleBy, factor);

export function fitTo(some) {
  const boxes = some.map((spot) => spot.box);
  frame(
    xy(
      d3.min(boxes, (box) => box.centre - box.across / 2),
      d3.min(boxes, (box) => box.top),
    ),
    xy(
      d3.max(boxes, (box) => box.centre + box.across / 2),
      d3.max(boxes, (box) => box.top + box.along),
    ),
  );
}

// Bring a card to the middle, unless it is in sight and legible already.
export function lookAt({ element, box }) {
  const [card, view] = [element, stage].map((each) => each.getBoundingClientRect());
  const scale = d3.zoomTransform(stage).k;
  const isInSight =
    card.left >= view.left &&
    card.right <= view.right &&
    card.top >= view.top &&
    card.bottom <= view.bottom;
  if (isInSight && scale >= LEGIBLE) return;
  camera
    .call(zoom.scaleTo, Math.max(scale, LEGIBLE))
    .call(zoom.translateTo, ...xy(box.centre, box.top + box.along / 2));
}
