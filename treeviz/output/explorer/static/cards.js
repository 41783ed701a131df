// A card is a drawing that Python laid out, or else is made from the details that its panel lists.
import { chip, coloured, make } from "./elements.js";
import { data, unpack } from "./unpack.js";

const drawings = unpack(data.drawings);
const PIXELS_A_POINT = 4 / 3;

// A drawing's lengths are in tenths of a point. Empty branches share one, but for their `number`.
export function drawingElement(index, number) {
  const { width, height, shapes } = drawings(index);
  const svg = d3
    .create("svg")
    .attr("viewBox", [0, 0, width / 10, height / 10])
    .attr("width", (width / 10) * PIXELS_A_POINT)
    .attr("height", (height / 10) * PIXELS_A_POINT);
  for (const { tag, style, text, ...box } of shapes) {
    const element = svg.append(tag === "number" ? "text" : tag).attr("style", style);
    if (tag === "path") element.attr("d", text);
    else element.text(tag === "number" ? number : text);
    if (tag === "text") element.attr("lengthAdjust", "spacingAndGlyphs");
    const lengths = tag === "text" ? { x: box.x, y: box.y, textLength: box.width } : box;
    for (const [name, length] of Object.entries(lengths)) {
      if (length) element.attr(name, length / 10);
    }
  }
  return svg.node();
}

function candidateRow(row) {
  const bar = row.bar !== null && make("div.gain", coloured(null, { width: `${row.bar * 100}%` }));
  return make(
    row.wins ? "tr.wins" : row.contends ? "tr" : "tr.muted",
    make("td.name", row.name, row.mark && make("small", ` ${row.mark}`)),
    make("td", bar),
    ...row.values.map((value) => make("td.value", value)),
  );
}

function candidates({ headings, rows }) {
  const [first, ...others] = headings.map((heading) => make("th.value", heading));
  first.colSpan = 2;
  const head = make("tr", make("th", data.captions.candidate), first, ...others);
  return make("table.candidates", head, ...rows.map(candidateRow));
}

export function statistics(details) {
  const parts = details.bar.map(({ colour, share }) => coloured(colour, { flexGrow: share * 100 }));
  const facts = ["mean", "deviation", "impurity", "samples"].filter((name) => details[name]);
  const fact = (name) => make("span", make("span.muted", data.captions[name]), ` ${details[name]}`);
  return make(
    "div.statistics",
    parts.length && make("div.bar", ...parts),
    make("div.flow", ...details.counts.map(chip)),
    make("div.flow.facts", ...facts.map(fact)),
    ...details.remarks.map((remark) => make("small.remark", remark)),
    details.rows.length && candidates(details),
  );
}

export function titleLines({ appearance, label }, title = appearance.details.title) {
  const { badge } = appearance.details;
  return [
    make("div.title", make("b", title), make("small", label)),
    badge && make(`div.badge.${appearance.emphasis}`, badge),
  ];
}

// A large tree's lighter nodes have no drawings. Their cards repeat the top of their panels.
function shortCard(node, isOpen) {
  const { details, answer, hides, colour } = node.appearance;
  const isFolded = !isOpen && hides;
  const title = isFolded && !details.badge ? answer : details.title;
  const rows = isOpen ? details.rows.filter((row, at) => row.wins || at < data.shortRows) : [];
  const card = make(
    `div.short.${isOpen ? "open" : hides ? "folded" : "leaf"}.${data.detail}`,
    ...titleLines(node, title),
    statistics({ ...details, rows, mean: details.mean !== title && details.mean }),
    isFolded && make("small", hides),
  );
  card.style.setProperty("--colour", data.colours[colour]);
  if (data.hasRates && details.mean) {
    const along = (colour - data.rampStart) / (data.colours.length - data.rampStart - 1);
    card.classList.add("shaded");
    card.style.setProperty("--tint", `${10 + 36 * along}%`);
  }
  return card;
}

export function cardElement(node, isOpen) {
  const drawing = isOpen ? node.appearance.drawing : node.appearance.folded_drawing;
  return Number.isInteger(drawing) ? drawingElement(drawing, node.label) : shortCard(node, isOpen);
}
