// What clicks, keys, searches and links do.
import { chip, make } from "./cards.js";
import { asSwatch, data, ground, holdersOf, spots } from "./model.js";
import { panel, showPanel } from "./panel.js";
import { draw, fit, fitTo, lookAt, stage, visible, zoomBy } from "./view.js";

const byId = (id) => document.getElementById(id);
const steps = spots.filter((spot) => spot.isStep);
let selected = null;
let lit = [];

function select(spot) {
  for (const { element } of visible) Object.assign(element, { tabIndex: -1, ariaSelected: null });
  selected = spot;
  Object.assign(spot.element, { tabIndex: 0, ariaSelected: "true" }).focus({ preventScroll: true });
  byId("step").value = `${steps.indexOf(spot) + 1 || "–"} / ${steps.length}`;
  if (!spot.link) return;
  showPanel(spot, closePanel);
  history.replaceState(null, "", spot.link);
}

function closePanel() {
  panel.hidden = true;
  selected?.element.focus({ preventScroll: true });
}

function goTo(spot) {
  if (!spot || spot === ground) return;
  spot.reveal();
  draw(selected);
  select(spot);
  lookAt(spot);
}

function toggle(spot) {
  if (spot.isStandIn) {
    spot.parent.unfold();
    draw(spot.parent);
    select(spot.parent);
    return;
  }
  if (spot.shown.length) spot.shown = [];
  else spot.unfold();
  draw(spot);
  select(spot);
}

function step(by) {
  const ahead = steps.filter((spot) => by * (spot.place - (selected?.place ?? -1)) > 0);
  goTo(ahead.at(by > 0 ? 0 : -1) ?? steps.at(by > 0 ? 0 : -1));
}

function search(id) {
  const holders = id ? holdersOf(id) : [];
  for (const spot of lit) spot.isLit = false;
  lit = holders.flatMap((spot) => spot.lineage);
  for (const spot of lit) spot.isLit = true;
  for (const spot of holders) spot.reveal();
  byId("status").value = id && !holders.length ? data.words.not_found : "";
  stage.classList.toggle("searching", holders.length > 0);
  draw(ground.shown[0]);
  if (!holders.length) return;
  select(holders.find((spot) => !spot.side) ?? holders[0]);
  fitTo(lit);
}

function followLink() {
  if (!location.hash) return;
  const spot = spots.find((each) => each.link === location.hash);
  byId("status").value = spot ? "" : data.words.no_node;
  goTo(spot);
}

function onClick({ target }) {
  const spot = target.closest(".card")?.spot;
  if (!spot) return;
  // A first click on an open node only selects it, so that reading it hides nothing.
  const wantsFolding = target === spot.handle || spot === selected;
  if (spot.shown.length && !wantsFolding) select(spot);
  else toggle(spot);
  // On a phone the panel rises over the lower half of the tree.
  if (selected.element.getBoundingClientRect().top > stage.getBoundingClientRect().bottom)
    lookAt(selected);
}

function neighbour(spot, by) {
  const next = visible[visible.indexOf(spot) + by];
  if (next?.element.ariaLevel !== spot.element.ariaLevel) return;
  select(next);
  lookAt(next);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === byId("query")) return;
  const { spot } = event.target;
  const [back, onward, before, after] = data.isSideways
    ? ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"]
    : ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
  const action = {
    "/": () => byId("query").focus(),
    "+": () => zoomBy(1.4),
    "=": () => zoomBy(1.4),
    "-": () => zoomBy(1 / 1.4),
    0: fit,
    n: () => step(1),
    p: () => step(-1),
    Escape: closePanel,
    ...(spot && {
      Enter: () => toggle(spot),
      " ": () => toggle(spot),
      [back]: () => goTo(spot.parent),
      [onward]: () => goTo(spot.shown[0] ?? spot.children[0]),
      [before]: () => neighbour(spot, -1),
      [after]: () => neighbour(spot, 1),
    }),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function writeHeading() {
  const key = data.key.map(([emphasis, text]) =>
    make("span.chip", make(`i.key.${emphasis}`), text),
  );
  byId("heading").append(
    make("h1", data.title),
    make("div.flow.muted", ...data.subtitles.filter(Boolean).map((text) => make("span", text))),
    make("div.flow", ...data.legend.map(asSwatch).map(chip), ...key),
  );
}

function wireControls() {
  const buttons = {
    previous: () => step(-1),
    next: () => step(1),
    out: () => zoomBy(1 / 1.4),
    in: () => zoomBy(1.4),
    fit,
  };
  for (const [id, onclick] of Object.entries(buttons)) {
    Object.assign(byId(id), { onclick, title: data.words[id], ariaLabel: data.words[id] });
  }
  byId("fit").textContent = data.words.fit;
  byId("steps").hidden = !steps.length;
  byId("step").value = `– / ${steps.length}`;
  byId("cards").ariaLabel = document.title;
  const query = Object.assign(byId("query"), {
    placeholder: data.words.search,
    ariaLabel: data.words.search,
  });
  query.oninput = () => query.value || search("");
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    search(query.value.trim());
  };
  stage.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  window.addEventListener("hashchange", followLink);
}

document.body.classList.toggle("sideways", data.isSideways);
writeHeading();
wireControls();
draw();
fit();
visible[0].element.tabIndex = 0;
followLink();
