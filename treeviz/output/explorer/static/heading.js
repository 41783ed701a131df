// The title, the lines under it, and what the colours and outlines mean.
import { byId, chip, coloured, make } from "./elements.js";
import { data } from "./unpack.js";

function legend() {
  if (!(data.legend[0]?.colour >= data.rampStart)) return data.legend.map(chip);
  const ramp = `linear-gradient(to right, ${data.colours.slice(data.rampStart)})`;
  const [low, high] = [data.legend[0].text, data.legend.at(-1).text];
  return [
    make("span.ramp", low, coloured(null, { background: ramp }), high),
    make("span.muted", data.captions.bar),
  ];
}

export function writeHeading() {
  const key = data.key.map(([look, text]) => make("span.chip", make(`i.key.${look}`), text));
  const way = Object.assign(make("span"), { id: "sought" });
  byId("heading").append(
    make("h1", data.title),
    make("div.flow.muted.subtitles", ...data.subtitles.map((text) => make("span", text))),
    make("div.flow", ...legend(), ...key, way),
  );
}
