// The model holds the tree, its samples, and which of its nodes are visible.
import { data, say, unpack } from "./unpack.js";

const records = unpack(data.nodes);
// The first table holds the nodes that were written one by one. Each tree has one for its others.
const appearances = data.appearances.map((table) => table && unpack(table));
const oldNodes = data.old_nodes && unpack(data.old_nodes);
// The highlighted paths are in this tree, which is 1 for a diff's old tree.
export const followed = { side: 0, isDivided: false };

// Each tree has its own samples. A node's `side` is 1 if only a diff's old tree has it.
export const samples = data.samples.map(({ ids, entries, visits, cells, predictions }) => ({
  ids: unpack(ids),
  entries: unpack(entries),
  visits: visits && unpack(visits),
  predictions: predictions && unpack(predictions),
  cells: cells?.map(([name, column]) => [name, unpack(column)]),
}));

export const linkOf = ({ side, number }) => `${side ? "was" : "node"}=${number}`;
export const labelOf = ({ side, number }) => (side ? say("was", `#${number}`) : `#${number}`);

class TreeNode {
  // The file stores all the children but the empty branches.
  stored = [];
  // No children are shown while the node is folded.
  shown = [];
  // This much of the followed sample comes here. Its path in a diff's other tree is marked too.
  share = 0;
  isOnOtherPath = false;
  #appearance;
  #children;

  constructor(facts, appearance) {
    Object.assign(this, facts);
    this.#appearance = appearance;
  }

  get appearance() {
    const { table, row } = records.fields;
    this.#appearance ??= appearances[table(this.index)](row(this.index));
    return this.#appearance;
  }

  get link() {
    return linkOf(this);
  }

  get label() {
    return labelOf(this);
  }

  // A diff's card may stand for a node of both trees. This gives the one tree's own facts, if it can.
  inTree(side) {
    const { branch, condition, answer, colour, details } = this.appearance;
    const own = { side: this.side, number: this.number, branch, condition, colour };
    own.answer = this.isStep || this.stored.length ? answer : details.title;
    const oldNode = side && this.index !== undefined && oldNodes(this.index);
    if (!oldNode?.number) return own;
    const differing = Object.entries(oldNode).filter(([, fact]) => fact !== "" && fact !== null);
    return { ...own, ...Object.fromEntries(differing), side };
  }

  get pathFromRoot() {
    const line = [];
    for (let node = this; node.parent; node = node.parent) line.push(node);
    return line.reverse();
  }

  // In a diff, this is the old tree's node that this one replaced.
  get before() {
    const elder = this.parent.stored[this.parent.stored.indexOf(this) - 1];
    return elder?.side > this.side && !elder.isStep ? elder : null;
  }

  get withBefore() {
    return this.before ? [this.before, this] : [this];
  }

  get children() {
    this.#children ??= this.emptyBranches?.length ? this.#withEmpty() : this.stored;
    return this.#children;
  }

  // Nodes are numbered in preorder, so a number that the stored children skip is an empty branch.
  #withEmpty() {
    const [branches, row] = this.emptyBranches;
    const appearance = appearances[0](row);
    const children = [];
    let [number, at] = [this.number + 1, 0];
    const fillUpTo = (stop) => {
      for (; number < stop; number++) {
        const [branch, condition] = data.branches[branches][at++];
        const facts = { parent: this, side: this.side, number, size: 1, rank: records.count };
        children.push(new TreeNode(facts, { ...appearance, branch, condition }));
      }
    };
    for (const child of this.stored.filter((each) => each.side === this.side)) {
      fillUpTo(child.number);
      children.push(...child.withBefore);
      number += child.size;
      at++;
    }
    fillUpTo(this.number + this.size);
    return [...new Set([...children, ...this.stored])];
  }

  get hidden() {
    const shown = new Set(this.shown);
    return this.children.filter((child) => !shown.has(child));
  }

  // Show the most important of the hidden children, after those on show, and return them.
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

  // Each node on the path shows all its children if they are few, and otherwise only the path.
  reveal(few) {
    for (const node of this.pathFromRoot) {
      const { parent } = node;
      if (parent.shown.includes(node)) continue;
      const wanted = new Set([...parent.shown, node]);
      const isFew = parent.children.length <= few;
      parent.shown = parent.children.filter((child) => isFew || wanted.has(child));
    }
  }

  // List one tree's samples in the order of its table, each with how much of it is here.
  parts(side) {
    const parts = new Map();
    for (const { index } of descend(this, (each) => each.stored)) {
      for (const { row, part } of index === undefined ? [] : samples[side].entries(index)) {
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
export const virtualRoot = new TreeNode({});
export const nodes = [];
for (let index = 0; index < records.count; index++) {
  const { parent, side, number, size, rank, empty_branches, is_step } = records.fields;
  const node = new TreeNode({
    index,
    parent: nodes[parent(index) - 1] ?? virtualRoot,
    side: side(index),
    number: number(index),
    size: size(index),
    rank: rank(index),
    emptyBranches: empty_branches(index),
    isStep: is_step(index),
  });
  node.parent.stored.push(node);
  nodes.push(node);
}

export function numbered(side, number) {
  const shared = side && nodes.find((node) => oldNodes?.fields.number(node.index) === number);
  if (shared && number) return shared;
  const holds = (node) =>
    node.side === side && node.number <= number && number < node.number + node.size;
  const nearest = nodes.findLast(holds);
  return nearest?.number === number ? nearest : nearest?.children.find(holds);
}

export function showOnly(some, few) {
  virtualRoot.fold();
  virtualRoot.shown = virtualRoot.stored;
  for (const node of some) node.reveal(few);
}

const plainly = (text) => String(text).normalize("NFKC").toLowerCase();

const idsOf = ({ ids }) => d3.range(ids.count).map((row) => String(ids(row)));

// List the IDs that hold every word typed.
export function idsLike(typed) {
  const words = plainly(typed).split(/\s+/);
  const all = [...new Set(samples.flatMap(idsOf))];
  return all.filter((id) => words.every((word) => plainly(id).includes(word)));
}

function ownEnds({ side, row }) {
  return nodes.flatMap((node) =>
    samples[side]
      .entries(node.index)
      .filter((entry) => entry.row === row)
      .map(({ part }) => ({ node, part })),
  );
}

// A sample that only one table has is passed down the other tree by its cells.
function visitOf(sample) {
  const side = 1 - sample.side;
  const ends = (samples[sample.side].visits?.(sample.row) ?? [])
    .map(({ end, stop, part }) => ({ node: numbered(side, end) ?? numbered(side, stop), part }))
    .filter(({ node }) => node);
  return ends.length ? [{ side, id: sample.id, ends }] : [];
}

// Find a sample's leaves in each tree, with the heaviest first. Without IDs, a number stands for
// a row of each table, unless `table` says which is meant.
export function findSample(typed, table) {
  const [lists, plain] = [samples.map(idsOf), plainly(typed)];
  const all = lists.flat();
  const id = all.includes(typed) ? typed : all.find((each) => plainly(each) === plain);
  const found = lists.flatMap((ids, side) => {
    const row = data.sharesIds || (table ?? side) === side ? ids.indexOf(id) : -1;
    return row < 0 ? [] : [{ side, row, id, ends: ownEnds({ side, row }) }];
  });
  const isOneSample = data.sharesIds || found.length === 1;
  if (found.length === 1) found.push(...visitOf(found[0]));
  return found.map((each) => ({
    ...each,
    isOneSample,
    ends: d3.sort(each.ends, ({ part }) => -part),
  }));
}
