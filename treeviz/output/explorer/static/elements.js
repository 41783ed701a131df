// These functions make elements. Text only ever goes in as text.
import { data } from "./unpack.js";

export const byId = (id) => document.getElementById(id);

export function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export function coloured(index, styles) {
  const element = make("i");
  Object.assign(element.style, { background: data.colours[index] }, styles);
  return element;
}

export function percent(part) {
  if (part < 0.01) return "<1%";
  return part > 0.99 && part < 1 - 1e-6 ? ">99%" : `${Math.round(100 * part)}%`;
}

export const chip = ({ colour, text }) => make("span.chip", coloured(colour), text);
