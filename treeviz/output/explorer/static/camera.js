// Where the view is. Three rules:
// 1. When the tree changes, the card that was acted on stays where it is on the screen.
// 2. The page itself never zooms out past legible text.
// 3. The view moves as little as brings the wanted cards in sight, the first of them always.
import { byId } from "./elements.js";
import { extent, layOut, visible, xy } from "./layout.js";

const MARGIN = 14;
export const SCALES = { least: 0.4, narrow: 0.62, legible: 0.75, fitted: 1.1, most: 3 };

export const stage = byId("stage");
export const zoom = d3
  .zoom()
  .scaleExtent([SCALES.least, SCALES.most])
  .clickDistance(4)
  .on("zoom", ({ transform: { x, y, k } }) => {
    byId("world").style.transform = `translate(${x}px, ${y}px) scale(${k})`;
  });
const camera = d3.select(stage).call(zoom).on("dblclick.zoom", null);

export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const view = () => d3.zoomTransform(stage);
const room = () => [stage.clientWidth - 2 * MARGIN, stage.clientHeight - 2 * MARGIN];
const sizeOf = ([near, far]) => [far[0] - near[0], far[1] - near[1]];
export const scaleFor = ([width, height], [wide, high] = room()) =>
  Math.min(wide / width, high / height);
const around = (some) => [
  [0, 1].map((axis) => d3.min(some, (node) => node.box[0][axis])),
  [0, 1].map((axis) => d3.max(some, (node) => node.box[1][axis])),
];
const moveTo = ([x, y], k) => camera.call(zoom.transform, d3.zoomIdentity.translate(x, y).scale(k));
const legibleScale = () => (stage.clientWidth < 700 ? SCALES.narrow : SCALES.legible);

// How wide a tree is legible here, and about how many cards that is.
export const legibleBreadth = () => xy(...room())[0] / legibleScale();
export const cardsAcross = () => Math.max(3, Math.floor(legibleBreadth() / 190));

export function cardsInView() {
  const near = view().invert([0, 0]);
  const far = view().invert([stage.clientWidth, stage.clientHeight]);
  const overlaps = ({ box }, axis) => box[0][axis] < far[axis] && box[1][axis] > near[axis];
  return visible.filter((node) => overlaps(node, 0) && overlaps(node, 1));
}

// Draw the tree, with `successor` where `anchor` was.
export function draw(anchor, successor = anchor) {
  const spot = ({ slot }) => xy(slot.centre, slot.top);
  const before = visible.includes(anchor) && spot(anchor);
  layOut();
  const shift = before ? spot(successor).map((at, axis) => before[axis] - at) : [0, 0];
  camera.call(zoom.translateBy, ...shift);
}

// Pan until the first of `wanted` is in sight, and then as many of the next as fit.
export function keepInSight(wanted, isJump = false) {
  const { x, y, k } = view();
  const fits = (count) => scaleFor(sizeOf(around(wanted.slice(0, count)))) >= k - 1e-9;
  let count = 1;
  while (count < wanted.length && fits(count + 1)) count++;
  const [near, far] = around(wanted.slice(0, count));
  // A jump centres them, but the end of a longer way leaves all the room to what leads there.
  const place = xy(0.5, count < wanted.length && !wanted[0].shown.length ? 1 : 0.5);
  const offsets = [x, y].map((offset, axis) => {
    const [low, high] = [MARGIN - k * near[axis], MARGIN + room()[axis] - k * far[axis]];
    // Nor does it leave a blank on one side while the tree runs off the other.
    const edges = d3.extent([MARGIN, MARGIN + room()[axis] - k * extent[axis]]);
    return clamp(isJump ? clamp(low + (high - low) * place[axis], ...edges) : offset, low, high);
  });
  moveTo(offsets, k);
}

// The same at a legible scale, which falls as far as it may to take in all of `needed`.
export function lookAt(needed, context = [], isJump = false) {
  const usual = isJump ? SCALES.legible : Math.max(view().k, SCALES.legible);
  const wished = Math.min(usual, scaleFor(sizeOf(around(needed))));
  zoomAbout(needed[0], Math.max(wished, legibleScale()));
  keepInSight([...needed, ...context], isJump);
}

function zoomAbout(node, scale) {
  const point = node && view().apply(xy(node.slot.centre, node.slot.top));
  camera.call(zoom.scaleTo, scale, point);
}

export function zoomBy(factor, node) {
  zoomAbout(node, view().k * factor);
  if (node) keepInSight([node]);
}

// Show the whole tree, or else the part about `node`.
export function fit(node, least = SCALES.least) {
  const k = clamp(scaleFor(extent), least, SCALES.fitted);
  const centred = room().map((length, axis) => MARGIN + (length - k * extent[axis]) / 2);
  moveTo(centred, k);
  if (scaleFor(extent) < k) keepInSight([node, ...node.shown]);
}

export const fitLegibly = (node) => fit(node, legibleScale());
