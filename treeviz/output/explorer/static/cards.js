// Elements, and the faces that Python arranged. Text only ever goes in as text.
import { data, unpack } from "./unpack.js";

const faces = unpack(data.faces);
const PIXELS_A_POINT = 4 / 3;

export const byId = (id) => document.getElementById(id);

export function make(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.filter(Boolean));
  return element;
}

export function coloured(place, styles) {
  const element = make("i");
  Object.assign(element.style, { background: data.colours[place] }, styles);
  return element;
}

export const chip = ({ colour, text }) => make("span.chip", coloured(colour), text);

// `slots` fill the blanks of a face that many nodes share. Its lengths are in tenths of a point.
export function faceElement(place, slots) {
  const { width, height, shapes } = faces(place);
  const svg = d3
    .create("svg")
    .attr("viewBox", [0, 0, width / 10, height / 10])
    .attr("width", (width / 10) * PIXELS_A_POINT)
    .attr("height", (height / 10) * PIXELS_A_POINT);
  for (const shape of shapes) {
    const isText = shape.tag !== "rect" && shape.tag !== "path";
    const element = svg.append(isText ? "text" : shape.tag).attr("style", shape.style);
    if (shape.tag === "path") element.attr("d", shape.text);
    else element.attr("x", shape.x / 10).attr("y", shape.y / 10);
    if (isText) element.text(shape.tag === "text" ? shape.text : slots[shape.tag]);
    if (shape.tag !== "rect") continue;
    element.attr("width", shape.width / 10).attr("height", shape.height / 10);
    element.attr("rx", shape.radius / 10);
  }
  return svg.node();
}
