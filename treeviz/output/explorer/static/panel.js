// The side panel: one node, with nothing shortened.
import { cardContent, make } from "./cards.js";
import { data, unpack } from "./model.js";

const IDS_A_BLOCK = 2000;
const ROWS_A_PAGE = 200;

export const panel = document.getElementById("panel");

function section(heading, ...content) {
  return make("section", make("h2", heading), ...content);
}

function rule(spot) {
  const conditions = [...data.above, ...spot.lineage.map((each) => each.condition)].filter(Boolean);
  const lines = conditions.map((text, at) =>
    make("div", at && make("span.muted", `${data.words.and} `), text),
  );
  return make("div.rule", ...(lines.length ? lines : [data.words.root]));
}

function idTexts(spot, rows) {
  const { ids } = data.samples[spot.side];
  const marks = new Map(
    Object.entries(spot.marks ?? {}).flatMap(([mark, marked]) => marked.map((row) => [row, mark])),
  );
  return Array.from(rows, (row) => ids[row] + (marks.get(row) ?? ""));
}

// The browser lays out only the blocks in sight, so a million IDs open at once.
function idBlocks(texts) {
  return d3.range(0, texts.length, IDS_A_BLOCK).map((start) => {
    const block = texts.slice(start, start + IDS_A_BLOCK).join(", ");
    return make(
      start ? "div.id-block.later" : "div.id-block",
      block,
      start + IDS_A_BLOCK < texts.length && ", ",
    );
  });
}

function rowTable(cells, rows, texts) {
  const line = (tag, values) => make("tr", ...values.map((value) => make(tag, value)));
  const table = make("table.rows", line("th", [data.captions.ids, ...cells.map(([name]) => name)]));
  const more = make("button", data.words.more_rows);
  more.onclick = () => {
    const start = table.children.length - 1;
    rows.slice(start, start + ROWS_A_PAGE).forEach((row, at) => {
      const values = cells.map(([, names, codes]) => names[codes[row]]);
      table.append(line("td", [texts[start + at], ...values]));
    });
    more.hidden = start + ROWS_A_PAGE >= rows.length;
  };
  more.onclick();
  return [make("div.scrolls", table), more];
}

export function showPanel(spot, onClose) {
  const card = unpack(spot.panel);
  const rows = spot.allRows();
  const texts = idTexts(spot, rows);
  const { cells } = data.samples[spot.side];
  const close = Object.assign(make("button.close", "×"), {
    ariaLabel: data.words.close,
    onclick: onClose,
  });
  panel.replaceChildren(
    close,
    make(`div.whole.${card.emphasis}`, ...cardContent({ ...card, ids: "" })),
    section(data.words.path, rule(spot)),
  );
  if (rows.length && cells) panel.append(section(data.words.rows, ...rowTable(cells, rows, texts)));
  if (rows.length) panel.append(section(data.captions.ids, ...idBlocks(texts)));
  panel.hidden = false;
  panel.scrollTop = 0;
}
