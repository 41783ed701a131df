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

export const chip = ({ colour, text }) => make("span.chip", coloured(colour), text);
