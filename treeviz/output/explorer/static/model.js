// The tree, its samples, and which of its nodes are on show.
import { data, say, unpack } from "./unpack.js";

const records = unpack(data.nodes);
// What is said of the nodes: first of those with full cards, then of each tree's others.
const looks = data.looks.map(unpack);
const formers = data.formers && unpack(data.formers);
// The tree whose path is being followed: 1 for a diff's old tree.
export const followed = { side: 0 };

// One for each tree. A node's `side` is 1 if only a diff's old tree has it.
export const samples = data.samples.map(({ ids, entries, cells, predictions }) => ({
  ids: unpack(ids),
  entries: unpack(entries),
  predictions: predictions && unpack(predictions),
  cells: cells?.map(([name, column]) => [name, unpack(column)]),
}));

export const linkOf = ({ side, number }) => `${side ? "was" : "node"}=${number}`;
export const labelOf = ({ side, number }) => (side ? say("was", `#${number}`) : `#${number}`);

class TreeNode {
  // The children that the file holds: all but the empty branches.
  held = [];
  // The children on show: none while it is folded.
  shown = [];
  #look;
  #children;

  constructor(facts, look) {
    Object.assign(this, facts);
    this.#look = look;
  }

  get look() {
    const { table, row } = records.fields;
    this.#look ??= looks[table(this.place)](row(this.place));
    return this.#look;
  }

  get link() {
    return linkOf(this);
  }

  get label() {
    return labelOf(this);
  }

  // A diff's card may stand for a node of both trees. This gives the one tree's own facts, if it can.
  inTree(side) {
    const { branch, condition, answer, colour, details } = this.look;
    const own = { side: this.side, number: this.number, branch, condition, colour };
    own.answer = this.isStep ? answer : details.title;
    const former = side && this.place !== undefined && formers(this.place);
    if (!former?.number) return own;
    const differing = Object.entries(former).filter(([, fact]) => fact !== "" && fact !== null);
    return { ...own, ...Object.fromEntries(differing), side };
  }

  get lineage() {
    const line = [];
    for (let node = this; node.parent; node = node.parent) line.push(node);
    return line.reverse();
  }

  // In a diff: the old tree's node that this one replaced.
  get before() {
    const elder = this.parent.held[this.parent.held.indexOf(this) - 1];
    return elder?.side > this.side && !elder.isStep ? elder : null;
  }

  get withBefore() {
    return this.before ? [this.before, this] : [this];
  }

  get children() {
    this.#children ??= this.gaps ? this.#withEmpty() : this.held;
    return this.#children;
  }

  // Nodes are numbered in preorder, so each number that the held children skip is an empty branch.
  #withEmpty() {
    const [branches, row] = data.gaps[this.gaps - 1];
    const look = looks[0](row);
    const children = [];
    let [number, at] = [this.number + 1, 0];
    const fillUpTo = (stop) => {
      for (; number < stop; number++) {
        const [branch, condition] = data.branches[branches][at++];
        const facts = { parent: this, side: this.side, number, size: 1, rank: records.count };
        children.push(new TreeNode(facts, { ...look, branch, condition }));
      }
    };
    for (const child of this.held.filter((each) => each.side === this.side)) {
      fillUpTo(child.number);
      children.push(...child.withBefore);
      number += child.size;
      at++;
    }
    fillUpTo(this.number + this.size);
    return [...new Set([...children, ...this.held])];
  }

  get hidden() {
    const shown = new Set(this.shown);
    return this.children.filter((child) => !shown.has(child));
  }

  // Show the most telling of the hidden children, after those on show, and return them.
  showMore(most) {
    const { hidden } = this;
    const chosen = new Set(
      hidden.length > most ? d3.sort(hidden, (child) => child.rank).slice(0, most - 1) : hidden,
    );
    const added = hidden.filter((child) => chosen.has(child));
    this.shown = [...this.shown, ...added];
    return added;
  }

  fold() {
    for (const node of descend(this, (each) => each.shown)) node.shown = [];
  }

  // Each node on the way shows all its children if they are few, and otherwise only the way.
  reveal(few) {
    for (const node of this.lineage) {
      const { parent } = node;
      if (parent.shown.includes(node)) continue;
      const wanted = new Set([...parent.shown, node]);
      const isFew = parent.children.length <= few;
      parent.shown = parent.children.filter((child) => isFew || wanted.has(child));
    }
  }

  // One tree's samples in the order of its table, each with how much of it is here.
  parts(side) {
    const parts = new Map();
    for (const { place } of descend(this, (each) => each.held)) {
      for (const { row, part } of place === undefined ? [] : samples[side].entries(place)) {
        parts.set(row, (parts.get(row) ?? 0) + part);
      }
    }
    return [...parts].sort(([one], [other]) => one - other);
  }
}

function descend(top, childrenOf) {
  const found = [top];
  for (const node of found) for (const child of childrenOf(node)) found.push(child);
  return found;
}

// A diff may have two roots, so all hang from one that is never drawn.
export const ground = new TreeNode({});
export const nodes = [];
for (let place = 0; place < records.count; place++) {
  const { parent, side, number, size, rank, gaps, is_step } = records.fields;
  const node = new TreeNode({
    place,
    parent: nodes[parent(place) - 1] ?? ground,
    side: side(place),
    number: number(place),
    size: size(place),
    rank: rank(place),
    gaps: gaps(place),
    isStep: is_step(place),
  });
  node.parent.held.push(node);
  nodes.push(node);
}

export function numbered(side, number) {
  const shared = side && nodes.find((node) => formers?.fields.number(node.place) === number);
  if (shared && number) return shared;
  const holds = (node) =>
    node.side === side && node.number <= number && number < node.number + node.size;
  const nearest = nodes.findLast(holds);
  return nearest?.number === number ? nearest : nearest?.children.find(holds);
}

export function showOnly(some, few) {
  ground.fold();
  ground.shown = ground.held;
  for (const node of some) node.reveal(few);
}

function rowWithId(ids, typed) {
  const rows = d3.range(ids.count);
  const plainly = (text) => String(text).normalize("NFKC");
  return (
    rows.find((row) => String(ids(row)) === typed) ??
    rows.find((row) => plainly(ids(row)) === plainly(typed))
  );
}

// For each tree that has the sample: its row, and the leaves that it ends in, the heaviest first.
export function findSample(typed) {
  return samples.flatMap(({ ids, entries }, side) => {
    const row = rowWithId(ids, typed);
    if (row === undefined) return [];
    const ends = nodes.flatMap((node) =>
      entries(node.place)
        .filter((entry) => entry.row === row)
        .map(({ part }) => ({ node, part })),
    );
    return [{ side, row, id: ids(row), ends: d3.sort(ends, ({ part }) => -part) }];
  });
}
