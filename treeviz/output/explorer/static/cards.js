// Cards as elements. Text only ever goes in as text.
import { data } from "./model.js";

export function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

function styled(element, styles) {
  Object.assign(element.style, styles);
  return element;
}

export function chip({ colour, text }) {
  return make("span.chip", styled(make("i"), { background: data.colours[colour] }), text);
}

export function fact(caption, value) {
  return value && make("span.fact", make("span.muted", caption), " ", make("span", value));
}

function classBar(bar) {
  const parts = bar.map(({ colour, share }) =>
    styled(make("i"), { background: data.colours[colour], flexGrow: share * 100 }),
  );
  return make("div.bar", ...parts);
}

function candidateRow(row) {
  const bar =
    row.bar !== null && make("div.gain", styled(make("i"), { width: `${row.bar * 100}%` }));
  return make(
    row.wins ? "tr.wins" : row.contends ? "tr" : "tr.muted",
    make("td.name", row.name, row.mark && make("small", ` ${row.mark}`)),
    make("td", bar),
    ...row.values.map((value) => make("td.value", value)),
  );
}

function candidates(card) {
  const [first, ...others] = card.headings.map((heading) => make("th.value", heading));
  first.colSpan = 2;
  return make(
    "table.candidates",
    make("tr", make("th", data.captions.candidate), first, ...others),
    ...card.rows.map(candidateRow),
  );
}

export function cardContent(card) {
  const { entropy, samples, ids } = data.captions;
  return [
    card.badge && make("div.badge", card.badge),
    make("div.title", make("b", card.title), card.number && make("small", card.number)),
    card.bar.length && classBar(card.bar),
    make("div.flow", ...card.counts.map(chip)),
    card.share && make("div", card.share),
    make("div.flow", fact(entropy, card.entropy), fact(samples, card.samples)),
    card.ids && make("div.ids", fact(ids, card.ids)),
    ...card.remarks.map((remark) => make("small.remark", remark)),
    card.rows.length && candidates(card),
    card.more_rows && make("small.remark", card.more_rows),
  ];
}

export function cardElement(card) {
  const element = make(`div.card.${card.kind}.${card.emphasis}`, ...cardContent(card));
  const { fill, border, pen, is_dashed, ink } = card.look;
  return styled(element, {
    background: fill,
    color: ink,
    border: `${Math.round(pen * 1.2)}px ${is_dashed ? "dashed" : "solid"} ${border}`,
  });
}
