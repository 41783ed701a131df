// The side panel: one node with nothing shortened, or what a diff comes to.
import { faceElement, statistics, titleLines } from "./cards.js";
import { byId, chip, make } from "./elements.js";
import { samples } from "./model.js";
import { data, say } from "./unpack.js";

const IDS_A_BLOCK = 2000;
const ROWS_A_PAGE = 200;

export const panel = byId("panel");

const section = (heading, ...content) => make("section", make("h2", heading), ...content);
const line = (tag, values) => make("tr", ...values.map((value) => make(tag, value)));

function linkTo(node, ...content) {
  return Object.assign(make("button.link", ...content), { node });
}

function chart(look) {
  const key = look.chart_key.map((text) => make("small.remark", text));
  return make("div.chart", faceElement(look.chart), ...key);
}

function path(node) {
  const steps = node.lineage.filter((each) => each.look.condition);
  const lines = [
    ...data.above.map((condition) => make("div", condition)),
    ...steps.map((each) => linkTo(each, each.look.condition)),
  ];
  return make("div.rule", ...(lines.length ? lines : [say("root")]));
}

function idText(side, [row, part]) {
  const shown = Number(part.toFixed(data.precision)) || Number(part.toPrecision(1));
  const isWhole = part > 1 - 10 ** -(data.precision + 3);
  return samples[side].ids(row) + (isWhole ? "" : `×${shown}`);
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

function percent(part) {
  if (part < 0.01) return "<1%";
  return part > 0.99 && part < 1 ? ">99%" : `${Math.round(100 * part)}%`;
}

function sampleSection({ side, row, id, ends }, selected) {
  const links = ends.map(({ node, part }) => {
    const { colour, details } = node.look;
    const text = chip({ colour, text: details.title });
    const link = linkTo(node, make("b", percent(part)), text, make("small", node.label));
    return Object.assign(link, { ariaCurrent: String(node === selected) });
  });
  const cells = samples[side].cells ? rowTable(side, [[row, 1]], row) : [];
  return section(say(side ? "old_ends" : "ends", id), ...cells, make("div.ends", ...links));
}

function fillPanel(...content) {
  const close = Object.assign(make("button.close", "×"), { ariaLabel: say("close") });
  panel.replaceChildren(close, ...content.filter(Boolean));
  panel.hidden = false;
  panel.scrollTop = 0;
}

// `found` is what findSample gave for the sample that is being followed.
export function showNode(node, found) {
  const { look, side } = node;
  const parts = node.parts();
  const markedRow = found.find((each) => each.side === side)?.row;
  fillPanel(
    ...titleLines(node),
    ...(node.isLit ? found.map((each) => sampleSection(each, node)) : []),
    statistics(look.details),
    look.chart && chart(look),
    section(say("path"), path(node)),
    parts.length &&
      samples[side].cells &&
      section(say("rows"), ...rowTable(side, parts, markedRow)),
    parts.length && section(data.captions.ids, ...idBlocks(side, parts)),
  );
}

export function showReport() {
  fillPanel(make("div.report", ...data.report.map(([tag, text]) => make(tag, text))));
}
