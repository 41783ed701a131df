// Drawing the nodes on show. Each gets a `box`: its card and its branch's name, as two corners.
import { cardElement } from "./cards.js";
import { byId, make } from "./elements.js";
import { followed, ground } from "./model.js";
import { data, say } from "./unpack.js";

const STEM = 18;
const CORNER = 8;

// From across and along the tree to x and y, or back.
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
  node.name = node.parent !== ground && !node.isRest && make("div.branch");
  return make(`div.place.${node.look?.emphasis ?? "plain"}`, node.name, card);
}

// The old tree's path has its own thresholds and sets. A card beside it stands for both trees.
function branchName(node) {
  const [own, { branch }] = [node.inTree(followed.side).branch, node.look];
  return node.isLit || own === branch ? own : `${own} → ${branch}`;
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
  if (node.name) node.name.textContent = branchName(node);
  element.ariaExpanded = node.held.length ? String(isOpen) : null;
  if (element.isOpen === isOpen) return;
  element.isOpen = isOpen;
  element.replaceChildren(cardElement(node, isOpen));
  if (isOpen) element.append(Object.assign(make("div.handle"), { title: say("fold") }));
}

function measure(node) {
  const size = (element) => (element ? xy(element.offsetWidth, element.offsetHeight) : [0, 0]);
  const [[across, along], [width, lead]] = [size(node.element), size(node.name)];
  node.slot = { across: Math.max(across, width), along, lead: lead && lead + 8 };
}

function arrange(root, members) {
  const gap = (a, b) =>
    (a.data.slot.across + b.data.slot.across) / 2 + (a.parent === b.parent ? 16 : 26);
  d3.tree().nodeSize([1, 1]).separation(gap)(root);
  const left = d3.min(members, ({ x, data: node }) => x - node.slot.across / 2);
  let fork = 0;
  for (const [depth, level] of d3.group(members, (member) => member.depth)) {
    const top = fork + (depth > 1 ? d3.max(level, (member) => member.data.slot.lead) + STEM : 0);
    for (const { data: node, x } of level) {
      const { across, along, lead } = Object.assign(node.slot, { centre: x - left, fork, top });
      node.box = [xy(x - left - across / 2, top - lead), xy(x - left + across / 2, top + along)];
    }
    fork = top + d3.max(level, (member) => member.data.slot.along) + STEM;
  }
  extent = xy(d3.max(members, ({ x, data: node }) => x + node.slot.across / 2) - left, fork);
}

function elbow({ slot, parent: { slot: from } }) {
  const at = (across, along) => xy(across, along).join();
  const { centre, fork, top } = slot;
  const radius = Math.min(CORNER, Math.abs(centre - from.centre) / 2);
  const turn = Math.sign(centre - from.centre) * radius;
  return `M${at(from.centre, from.top + from.along)} L${at(from.centre, fork - radius)}
    Q${at(from.centre, fork)} ${at(from.centre + turn, fork)} L${at(centre - turn, fork)}
    Q${at(centre, fork)} ${at(centre, fork + radius)} L${at(centre, top)}`;
}

function drawEdges() {
  const branches = visible.filter((node) => node.parent !== ground);
  const lines = (id, some) => d3.select(byId(id)).selectAll("path").data(some).join("path");
  // Siblings' lines share a stem, where the most telling must lie on top.
  const byRank = d3.sort(branches, (node) => -(node.rank ?? Infinity));
  lines("edges", byRank)
    .attr("d", elbow)
    .attr("style", (node) => node.look?.edge);
  const way = branches.filter((node) => node.isLit);
  lines("way", way).attr("d", elbow);
}

export function layOut() {
  const root = d3.hierarchy(ground, drawnChildren);
  const members = root.descendants().slice(1);
  visible = members.map((member) => member.data);
  d3.select("#cards")
    .selectChildren()
    .data(visible, (node) => node.link ?? `below ${node.parent.link}`)
    .join((entering) => entering.append(build))
    .classed("lit", (node) => node.isLit);
  for (const member of members) refresh(member.data, member.depth);
  visible.forEach(measure);
  arrange(root, members);
  for (const { element, slot } of visible) {
    const [x, y] = xy(slot.centre, slot.top);
    Object.assign(element.parentNode.style, { left: `${x}px`, top: `${y}px` });
  }
  drawEdges();
}

// Take away what tells least, but for the nodes in `kept`, until the tree fits.
export function foldUntil(fits, kept = []) {
  const mayGo = (node) => !node.shown.length && !kept.includes(node);
  const least = (some) => d3.greatest(some, (node) => node.rank);
  for (layOut(); !fits(extent); layOut()) {
    const open = visible.filter((node) => node.shown.length);
    const twig = least(open.filter((node) => node.parent !== ground && node.shown.every(mayGo)));
    const crowded = open.filter((node) => node.shown.length > 2);
    const branch = least(crowded.flatMap((node) => node.shown.filter(mayGo)));
    if (twig) twig.fold();
    else if (branch) branch.parent.shown = branch.parent.shown.filter((node) => node !== branch);
    else return;
  }
}
