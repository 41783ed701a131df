// The tree as Python packed it, and which of its nodes are unfolded.

export const data = JSON.parse(document.getElementById("data").textContent);

const named = (fields, values) => Object.fromEntries(fields.map((name, at) => [name, values[at]]));
export const asSwatch = (values) => named(data.fields.swatch, values);
const pooled = (place) => (Array.isArray(place) ? place.map(pooled) : data.pool[place]);
const EMPHASIS = data.fields.card.indexOf("emphasis");

export function unpack(packed) {
  const card = named(data.fields.card, packed.map(pooled));
  card.bar = card.bar.map(asSwatch);
  card.counts = card.counts.map(asSwatch);
  card.rows = card.rows.map((row) => named(data.fields.row, row));
  return {
    ...card,
    look: named(data.fields.look, pooled(packed.at(-2))),
    edgeWidth: packed.at(-1),
  };
}

class Spot {
  children = [];
  // The children on show: none while it is folded.
  shown = [];

  constructor([, card, hides, panel, number, condition, rows, marks, isStep], parent, place) {
    Object.assign(this, { parent, place, card, number, rows, marks, isStep });
    this.panel = panel ?? card;
    this.hides = data.pool[hides];
    this.condition = data.pool[condition];
    // In a diff, a node of the old tree alone counts its samples in the old table.
    this.side = data.pool[card[EMPHASIS]] === "former" ? 1 : 0;
  }

  get link() {
    return this.number ? `#${this.side ? "was" : "node"}=${this.number}` : "";
  }

  get lineage() {
    const line = [];
    for (let spot = this; spot.parent; spot = spot.parent) line.push(spot);
    return line.reverse();
  }

  unfold() {
    this.shown = this.children;
  }

  reveal() {
    for (const spot of this.lineage) if (!spot.parent.shown.includes(spot)) spot.parent.unfold();
  }

  allRows() {
    const rows = new Set();
    for (const waiting = [this]; waiting.length; ) {
      const spot = waiting.pop();
      for (const row of spot.rows ?? []) rows.add(row);
      for (const child of spot.children) if (child.side === this.side) waiting.push(child);
    }
    return Int32Array.from(rows).sort();
  }
}

// A diff may have two roots, so all hang from one that is never drawn.
export const ground = { children: [], shown: [] };
export const spots = [];
for (const packed of data.spots) {
  const spot = new Spot(packed, spots[packed[0]] ?? ground, spots.length);
  spot.parent.children.push(spot);
  spots.push(spot);
}
for (const at of data.shown) spots[at].parent.shown.push(spots[at]);
for (const [at, card] of data.rests) {
  spots[at].shown.push(
    Object.assign(new Spot([at, card], spots[at], -1 - at), { isStandIn: true }),
  );
}

export function holdersOf(id) {
  const rows = data.samples.map(({ ids }, side) =>
    side && !data.sharesIds ? -1 : ids.findIndex((each) => String(each) === id),
  );
  return spots.filter((spot) => spot.rows?.includes(rows[spot.side]));
}
