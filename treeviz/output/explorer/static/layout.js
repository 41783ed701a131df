// This lays out the visible nodes. Each gets a `box`: two corners around its card and branch name.
import { cardElement } from "./cards.js";
import { byId, make, percent } from "./elements.js";
import { followed, virtualRoot } from "./model.js";
import { data, say } from "./unpack.js";

const STEM = 18;
const CORNER = 8;

// This turns distances across and along the tree into x and y, or back.
export const xy = (across, along) => (data.isSideways ? [along, across] : [across, along]);
export let visible = [];
export let extent = [1, 1];

// A node that shows only some of its branches ends with one card for the others.
function drawnChildren(node) {
  if (!node.shown.length || node.shown.length === node.children.length) return node.shown;
  node.rest ??= { isRest: true, parent: node, shown: [], children: [] };
  return [...node.shown, node.rest];
}

function build(node) {
  const card = make(node.isRest ? "div.card.rest" : "div.card");
  node.element = Object.assign(card, { node, role: "treeitem", tabIndex: -1 });
  if (!node.isRest) card.dataset.link = `#${node.link}`;
  node.name = node.parent !== virtualRoot && !node.isRest && make("div.branch");
  return make(`div.node.${node.appearance?.emphasis ?? "plain"}`, node.name, card);
}

// The old tree's path has its own thresholds and sets. A card beside it stands for both trees.
function branchName(node) {
  const side = node.share ? followed.side : Number(followed.side || node.isOnOtherPath);
  const [own, { branch }] = [node.inTree(side).branch, node.appearance];
  if (!node.share) return [own === branch ? own : `${own} → ${branch}`];
  return followed.isDivided ? [own, make("b.share", percent(node.share))] : [own];
}

function refresh(node, level) {
  const { element } = node;
  const isOpen = node.shown.length > 0;
  element.ariaLevel = level;
  if (node.isRest) {
    const count = node.parent.hidden.length;
    element.textContent = say(count > 1 ? "rest" : "last", count);
    return;
  }
  if (node.name) node.name.replaceChildren(...branchName(node));
  element.ariaExpanded = node.stored.length ? String(isOpen) : null;
  if (element.isOpen === isOpen) return;
  element.isOpen = isOpen;
  element.replaceChildren(cardElement(node, isOpen));
  if (isOpen) element.append(Object.assign(make("div.handle"), { title: say("fold") }));
}

function measure(node) {
  const size = (element) => (element ? xy(element.offsetWidth, element.offsetHeight) : [0, 0]);
  const [[across, along], [width, lead]] = [size(node.element), size(node.name)];
  node.geometry = { across: Math.max(across, width), along, lead: lead && lead + 8 };
}

function arrange(root, members) {
  const gap = (a, b) =>
    (a.data.geometry.across + b.data.geometry.across) / 2 + (a.parent === b.parent ? 16 : 26);
  d3.tree().nodeSize([1, 1]).separation(gap)(root);
  const left = d3.min(members, ({ x, data: node }) => x - node.geometry.across / 2);
  let fork = 0;
  for (const [depth, level] of d3.group(members, (member) => member.depth)) {
    const top =
      fork + (depth > 1 ? d3.max(level, (member) => member.data.geometry.lead) + STEM : 0);
    for (const { data: node, x } of level) {
      const { across, along, lead } = Object.assign(node.geometry, { centre: x - left, fork, top });
      node.box = [xy(x - left - across / 2, top - lead), xy(x - left + across / 2, top + along)];
    }
    fork = top + d3.max(level, (member) => member.data.geometry.along) + STEM;
  }
  extent = xy(d3.max(members, ({ x, data: node }) => x + node.geometry.across / 2) - left, fork);
}

function elbow({ geometry, parent: { geometry: from } }) {
  const at = (across, along) => xy(across, along).join();
  const { centre, fork, top } = geometry;
  const radius = Math.min(CORNER, Math.abs(centre - from.centre) / 2);
  const turn = Math.sign(centre - from.centre) * radius;
  return `M${at(from.centre, from.top + from.along)} L${at(from.centre, fork - radius)}
    Q${at(from.centre, fork)} ${at(from.centre + turn, fork)} L${at(centre - turn, fork)}
    Q${at(centre, fork)} ${at(centre, fork + radius)} L${at(centre, top)}`;
}

function drawEdges() {
  const branches = visible.filter((node) => node.parent !== virtualRoot);
  const lines = (id, some) => d3.select(byId(id)).selectAll("path").data(some).join("path");
  // Siblings' lines share a stem, where the most important must lie on top.
  const byRank = d3.sort(branches, (node) => -(node.rank ?? Infinity));
  lines("edges", byRank)
    .attr("d", elbow)
    .attr("style", (node) => node.appearance?.edge);
  const path = branches.filter((node) => node.share || node.isOnOtherPath);
  lines("path", path)
    .attr("d", elbow)
    .classed("other", (node) => !node.share);
}

export function layOut() {
  const root = d3.hierarchy(virtualRoot, drawnChildren);
  const members = root.descendants().slice(1);
  visible = members.map((member) => member.data);
  d3.select("#cards")
    .selectChildren()
    .data(visible, (node) => node.link ?? `below ${node.parent.link}`)
    .join((entering) => entering.append(build))
    .classed("highlighted", (node) => node.share)
    .classed("other", (node) => node.isOnOtherPath && !node.share);
  for (const member of members) refresh(member.data, member.depth);
  visible.forEach(measure);
  arrange(root, members);
  for (const { element, geometry } of visible) {
    const [x, y] = xy(geometry.centre, geometry.top);
    Object.assign(element.parentNode.style, { left: `${x}px`, top: `${y}px` });
  }
  drawEdges();
  // The style sheet fits this size to whatever paper is chosen.
  byId("world").style.setProperty("--width", `${extent[0]}px`);
  byId("world").style.setProperty("--height", `${extent[1]}px`);
  byId("landscape").disabled = extent[0] <= extent[1];
}

// Fold the least important nodes, but for those in `kept`, until the tree fits.
export function foldUntil(fits, kept = []) {
  const mayGo = (node) => !node.shown.length && !kept.includes(node);
  const least = (some) => d3.greatest(some, (node) => node.rank);
  for (layOut(); !fits(extent); layOut()) {
    const open = visible.filter((node) => node.shown.length);
    const twig = least(
      open.filter((node) => node.parent !== virtualRoot && node.shown.every(mayGo)),
    );
    const crowded = open.filter((node) => node.shown.length > 2);
    const branch = least(crowded.flatMap((node) => node.shown.filter(mayGo)));
    if (twig) twig.fold();
    else if (branch) branch.parent.shown = branch.parent.shown.filter((node) => node !== branch);
    else return;
  }
}
