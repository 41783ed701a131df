// This is the text around the tree: the heading, and the side panel for a node or a diff's report.
import { drawingElement, statistics, titleLines } from "./cards.js";
import { byId, chip, coloured, make, percent } from "./elements.js";
import { followed, labelOf, samples } from "./model.js";
import { data, say } from "./unpack.js";

const IDS_A_BLOCK = 2000;
const ROWS_A_PAGE = 200;

export const panel = byId("panel");

const section = (heading, ...content) => make("section", make("h2", heading), ...content);
const line = (tag, values) => make("tr", ...values.map((value) => make(tag, value)));

// A diff's phrases say which tree they speak of.
export const treeName = (side) => (samples.length > 1 ? ["new_", "old_"][side] : "");

function linkTo(node, ...content) {
  return Object.assign(make("button.link", ...content), { node });
}

function chart(appearance) {
  const key = appearance.chart_key.map((text) => make("small.remark", text));
  return make("div.chart", drawingElement(appearance.chart), ...key);
}

function stepsTo(node, side) {
  const steps = node.pathFromRoot.map((each) => [each, each.inTree(side).condition]);
  return steps.filter(([, condition]) => condition);
}

function pathLines(node, side) {
  const lines = [
    ...data.above[side].map((condition) => make("div", condition)),
    ...stepsTo(node, side).map(([each, condition]) => linkTo(each, condition)),
  ];
  return make("div.rule", ...(lines.length ? lines : [say("root")]));
}

function idText(side, [row, part]) {
  const shown = Number(part.toFixed(data.precision)) || Number(part.toPrecision(1));
  const isUndivided = part > 1 - 10 ** -(data.precision + 3);
  return samples[side].ids(row) + (isUndivided ? "" : `×${shown}`);
}

// The browser lays out only the blocks in sight, so a million IDs open at once.
function idBlocks(side, parts) {
  return d3.range(0, parts.length, IDS_A_BLOCK).map((start) => {
    const ids = parts.slice(start, start + IDS_A_BLOCK).map((part) => idText(side, part));
    const comma = start + IDS_A_BLOCK < parts.length && ", ";
    return make(start ? "div.id-block.later" : "div.id-block", ids.join(", "), comma);
  });
}

function rowTable(side, parts, markedRow) {
  const { cells } = samples[side];
  const table = make("table.rows", line("th", [data.captions.ids, ...cells.map(([name]) => name)]));
  const more = make("button", say("more_rows"));
  more.onclick = () => {
    const start = table.children.length - 1;
    for (const part of parts.slice(start, start + ROWS_A_PAGE)) {
      table.append(line("td", [idText(side, part), ...cells.map(([, cell]) => cell(part[0]))]));
      table.lastChild.classList.toggle("marked", part[0] === markedRow);
    }
    more.hidden = start + ROWS_A_PAGE >= parts.length;
  };
  more.onclick();
  return [make("div.scrolls", table), more];
}

function sampleSection(sample, selected) {
  const { side, row, id, ends } = sample;
  const isCurrent = (node) => node === selected && side === followed.side;
  const links = ends.map(({ node, part }) => {
    const own = node.inTree(side);
    const text = chip({ colour: own.colour, text: own.answer });
    const link = linkTo(node, make("b", percent(part)), text, make("small", labelOf(own)));
    return Object.assign(link, { sample, ariaCurrent: String(isCurrent(node)) });
  });
  const { cells, predictions } = samples[side];
  const end = (ends.find(({ node }) => isCurrent(node)) ?? ends[0]).node;
  const conditions = [...data.above[side], ...stepsTo(end, side).map(([, text]) => text)];
  const isVisit = row === undefined;
  return section(
    say(`${treeName(side)}${isVisit ? "visit" : "ends"}`, id),
    ...(cells && !isVisit ? rowTable(side, [[row, 1]], row) : []),
    make("div.ends", ...links),
    samples.length > 1 && make("small.remark.taken", conditions.join(say("and"))),
    ends.length > 1 && predictions && !isVisit && make("div.blend", say("blend", predictions(row))),
  );
}

function fillPanel(...content) {
  const close = Object.assign(make("button.close", "×"), { ariaLabel: say("close") });
  panel.replaceChildren(close, ...content.filter(Boolean));
  panel.hidden = false;
  panel.scrollTop = 0;
}

// The panel and its lists of leaves stay scrolled as they were through a change.
export function keepingPlace(change) {
  const scrollers = () => [panel, ...panel.querySelectorAll(".ends, .outcome")];
  const tops = scrollers().map((each) => each.scrollTop);
  change();
  for (const [at, each] of scrollers().entries()) each.scrollTop = tops[at] ?? 0;
}

// `found` is what findSample gave for the sample that is being followed.
export function showNode(node, found) {
  const { appearance } = node;
  const { side } = node.inTree(followed.side);
  const parts = node.parts(side);
  const markedRow = found.find((each) => each.side === side)?.row;
  fillPanel(
    ...(node.share || node.isOnOtherPath ? found.map((each) => sampleSection(each, node)) : []),
    ...titleLines(node),
    statistics(appearance.details),
    appearance.chart && chart(appearance),
    section(say(`${treeName(side)}path`), pathLines(node, side)),
    parts.length &&
      samples[side].cells &&
      section(say("rows"), ...rowTable(side, parts, markedRow)),
    parts.length && section(data.captions.ids, ...idBlocks(side, parts)),
  );
}

// A list of samples stays open, and its foot says where the chosen one ends.
export function showOutcome(node, found) {
  const sections = found.map((each) => sampleSection(each, node));
  panel.querySelector(".outcome").replaceChildren(...sections);
}

function sampleLinks(ids, table) {
  const link = (id) => Object.assign(make("button.sample", id), { table });
  return d3.range(0, ids.length, IDS_A_BLOCK).map((start) => {
    const links = ids.slice(start, start + IDS_A_BLOCK).map(link);
    return make(start ? "div.samples.id-block.later" : "div.samples", ...links);
  });
}

export function showMatches(ids) {
  const list = make("div.report", make("h2", say("matches", ids.length)), ...sampleLinks(ids));
  fillPanel(list, make("div.outcome"));
}

let report;

export function showReport() {
  report ??= make(
    "div.report",
    ...data.report.flatMap(([tag, text, ...idsByTable]) => [
      make(tag, text),
      ...idsByTable.flatMap((ids, table) => [
        ids.length && table && make("small.remark", say("old_only")),
        ...sampleLinks(ids, data.sharesIds ? undefined : table),
      ]),
    ]),
  );
  fillPanel(report, make("div.outcome"));
  report.querySelector("[aria-current]")?.scrollIntoView({ block: "center" });
}

function legend() {
  if (!(data.legend[0]?.colour >= data.rampStart)) return data.legend.map(chip);
  const ramp = `linear-gradient(to right, ${data.colours.slice(data.rampStart)})`;
  const ticks = make("span.ticks", ...data.legend.map(({ text }) => make("span", text)));
  return [
    make("span.ramp", coloured(null, { background: ramp }), ticks),
    make("span.muted", data.captions.bar),
  ];
}

// A boosted tree's shades deepen from 0, in the middle, towards the two ends.
function sides() {
  if (!data.sides.length) return [];
  const [low, high] = data.sides;
  const ramp = `linear-gradient(to right, ${data.sideShades})`;
  const ticks = make(
    "span.ticks.sides",
    ...[low.text, "0", high.text].map((text) => make("span", text)),
  );
  return [make("span.ramp", coloured(null, { background: ramp }), ticks)];
}

export function writeHeading() {
  const key = data.key.map(([style, text]) => make("span.chip", make(`i.key.${style}`), text));
  const path = Object.assign(make("span"), { id: "sought" });
  byId("heading").append(
    make("h1", data.title),
    make("div.flow.muted.subtitles", ...data.subtitles.map((text) => make("span", text))),
    make("div.flow", ...legend(), ...sides(), ...key, path),
  );
}
