// This script answers clicks, keys, searches and links. It has two rules:
// 1. One card is selected. It has the focus, the panel and the address, and it stays in sight.
// 2. Choosing a card only ever shows more. Only its handle, or Space, folds it.
import {
  bringIntoView,
  cardsAcross,
  draw,
  fit,
  fitLegibly,
  glide,
  keepInSight,
  legibleBreadth,
  viewport,
  zoomBy,
} from "./camera.js";
import { byId } from "./elements.js";
import { foldUntil, visible, xy } from "./layout.js";
import {
  findSample,
  followed,
  idsLike,
  linkOf,
  nodes,
  numbered,
  showOnly,
  virtualRoot,
} from "./model.js";
import { drawOverview, markPath } from "./overview.js";
import {
  keepingPlace,
  panel,
  showMatches,
  showNode,
  showOutcome,
  showReport,
  treeName,
  writeHeading,
} from "./panel.js";
import { data, say } from "./unpack.js";

const MORE_BRANCHES = 24;
const MOST_PATHS = 8;
const TABLES = ["new", "old"];
const ZOOM_STEP = 1.4;

const query = byId("query");
const steps = nodes.filter((node) => node.isStep);
let selected = null;
let sought = { typed: "", found: [], path: [] };
let wasCardClicked = false;

const current = () => selected ?? visible[0];
const few = () => Math.min(cardsAcross(), 5);
const complain = (word) => Object.assign(byId("status"), { value: word ? say(word) : "" });

function mark(node) {
  selected = node;
  for (const { element } of visible) Object.assign(element, { tabIndex: -1, ariaSelected: null });
  Object.assign(current().element, { tabIndex: 0, ariaSelected: node && "true" });
  byId("step").value = `${steps.indexOf(node) + 1 || "–"} / ${steps.length}`;
}

// A step with an arrow key is not worth an entry in the browser's history.
function remember(isPassing) {
  const find = sought.typed && `find=${encodeURIComponent(sought.typed)}`;
  const table = sought.typed && TABLES[sought.table] && `in=${TABLES[sought.table]}`;
  const node = selected?.link && linkOf(selected.inTree(followed.side));
  const parts = [node, find, table].filter(Boolean);
  const address = parts.length ? `#${parts.join("&")}` : "";
  if (address === location.hash) return;
  history[isPassing ? "replaceState" : "pushState"](null, "", address || "#");
}

// The panel opens before the view moves, since it takes space from the viewport.
function select(node, { beside = [], isJump = false, isPassing = false, show = showNode } = {}) {
  complain("");
  mark(node);
  if (!node.isRest) show(node, sought.found);
  if (isJump) bringIntoView([node, ...beside], node.pathFromRoot.reverse(), true);
  else glide(() => bringIntoView([node, ...beside]));
  if (show === showNode) node.element.focus({ preventScroll: true });
  if (!node.isRest) remember(isPassing);
}

function goTo(node, manner) {
  if (!node || node === virtualRoot) return;
  const isJump = !visible.includes(node);
  node.reveal?.(few());
  draw(selected);
  select(node, { isJump, ...manner });
}

// All else folds, so that one path can be followed.
function jumpTo(node) {
  showOnly(node.withBefore, few());
  // A folded card would not show how its numbers changed.
  if (node.isStep && !node.before) node.showMore(few());
  draw();
  select(node, { beside: node.withBefore, isJump: true });
}

function choose(node) {
  if (node.isRest) {
    const added = node.parent.showMore(MORE_BRANCHES);
    draw(node, added[0]);
    for (const { element } of visible)
      element.classList.toggle("new", added.includes(element.node));
    select(added[0], { beside: added });
    return;
  }
  const added = node.shown.length ? [] : node.showMore(cardsAcross());
  draw(node);
  select(node, { beside: added.length ? visible.filter((each) => each.parent === node) : [] });
}

function fold(node) {
  node.fold();
  draw(node);
  select(node);
}

function step(by) {
  const from = selected?.index ?? selected?.parent.index ?? -1;
  const ahead = steps.filter((node) => by * (node.index - from) > 0);
  const node = (ahead.length ? ahead : steps).at(by > 0 ? 0 : -1);
  if (node) jumpTo(node);
}

// In a diff, the same sample also has paths in the other tree.
const twinOf = (sample) => sample?.isOneSample && sought.found.find((each) => each !== sample);

function highlight(sample) {
  for (const node of sought.path) Object.assign(node, { share: 0, isOnOtherPath: false });
  const [ends, others] = [sample, twinOf(sample)].map((each) => each?.ends ?? []);
  for (const end of ends) for (const node of end.node.pathFromRoot) node.share += end.part;
  for (const end of others) for (const node of end.node.pathFromRoot) node.isOnOtherPath = true;
  sought.path = [...ends, ...others].flatMap(({ node }) => node.pathFromRoot);
  markPath(sought.path);
  Object.assign(followed, { side: sample?.side ?? 0, isDivided: ends.length > 1 });
  const paths = sample && say(`${treeName(sample.side)}sample_path`, sample.id);
  const dashed = others.length && say(`${treeName(1 - sample.side)}dashed`);
  byId("sought").textContent = [paths, dashed].filter(Boolean).join("");
}

function seek(typed, table) {
  const found = typed ? findSample(typed, table) : [];
  sought = { ...sought, found, table, typed: found.length ? typed : "" };
  highlight(found[0]);
  query.value = typed;
}

// All folds but the sample's heaviest paths, and the path to `node`.
function follow(sample, node = sample.ends[0].node, manner = {}) {
  highlight(sample);
  const heaviest = [sample, twinOf(sample)].flatMap(
    (each) => each?.ends?.slice(0, MOST_PATHS) ?? [],
  );
  const ends = [...new Set([node, ...heaviest.map((end) => end.node)])];
  showOnly([...ends, ...node.withBefore], ends.length > 1 ? 2 : few());
  draw();
  select(node, { beside: [...node.withBefore, ...ends], isJump: true, ...manner });
}

function search(typed) {
  seek(typed);
  if (sought.typed) return follow(sought.found[0]);
  const matches = typed ? idsLike(typed) : [];
  draw(selected);
  if (matches.length) showMatches(matches);
  else if (selected?.link && !panel.hidden) showNode(selected, []);
  remember();
  complain(typed && !matches.length && "not_found");
}

function followListed(link) {
  panel.querySelector(".sample[aria-current]")?.removeAttribute("aria-current");
  link.ariaCurrent = "true";
  seek(link.textContent, link.table);
  follow(sought.found[0], undefined, { show: showOutcome });
  link.scrollIntoView({ block: "nearest" });
}

function closePanel() {
  panel.hidden = true;
  current().element.focus({ preventScroll: true });
}

function start() {
  seek("");
  complain("");
  panel.hidden = true;
  const opening = data.opening.map(([side, number]) => numbered(side, number)).filter(Boolean);
  showOnly(opening, 0);
  const highlighted = opening.filter(
    (node) => node.appearance.emphasis === "strong" && !node.isStep,
  );
  if (!data.keepsOpening) foldUntil((size) => xy(...size)[0] <= legibleBreadth(), highlighted);
  draw();
  mark(null);
  fitLegibly(visible[0]);
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const [number, typed] = [address.get("node") ?? address.get("was"), address.get("find") ?? ""];
  if (number === null && !typed) return start();
  seek(typed, address.has("in") ? TABLES.indexOf(address.get("in")) : undefined);
  const side = address.has("was") ? 1 : 0;
  const sample = sought.found.find((each) => number === null || each.side === side);
  const node = number === null ? sample?.ends[0].node : numbered(side, Number(number));
  if (!node) return number === null ? search(typed) : complain("no_node");
  if (sought.typed) return follow(sample ?? sought.found[0], node, { isPassing: true });
  node.before?.reveal(few());
  goTo(node, { beside: node.withBefore, isJump: true, isPassing: true });
}

function neighbour(node, by) {
  const next = visible[visible.indexOf(node) + by];
  return next?.element.ariaLevel === node.element.ariaLevel ? next : null;
}

function cardKeys(node) {
  const walk = (to) => goTo(to, { isPassing: true });
  const [before, back] = xy("ArrowLeft", "ArrowUp");
  const [after, onward] = xy("ArrowRight", "ArrowDown");
  return {
    Enter: () => choose(node),
    " ": () => (node.shown.length ? fold(node) : choose(node)),
    [back]: () => walk(node.parent),
    [onward]: () => walk(node.shown[0] ?? node.children[0]),
    [before]: () => walk(neighbour(node, -1)),
    [after]: () => walk(neighbour(node, 1)),
  };
}

const commands = {
  previous: () => step(-1),
  next: () => step(1),
  report: showReport,
  out: () => zoomBy(1 / ZOOM_STEP, selected),
  in: () => zoomBy(ZOOM_STEP, selected),
  fit: () => fit(current()),
  start: () => {
    start();
    remember();
  },
};

function onKey(event) {
  const isTyping = event.target === query && event.key !== "Escape";
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || isTyping) return;
  const action = {
    "/": () => query.select(),
    "+": commands.in,
    "=": commands.in,
    "-": commands.out,
    0: commands.fit,
    n: commands.next,
    p: commands.previous,
    Escape: () => {
      closePanel();
      search("");
    },
    ...(!panel.contains(event.target) && { Home: commands.start }),
    ...(event.target.matches(".card") && cardKeys(event.target.node)),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

// The first click of a double click may move the card away, and the second must not hit another.
function onAnyClick(event) {
  if (event.detail > 1 && wasCardClicked) event.stopPropagation();
  else wasCardClicked = event.target.closest(".card") !== null;
}

function onViewportClick({ target }) {
  const node = target.closest(".card")?.node;
  if (!node) complain("");
  else if (target.matches(".handle")) fold(node);
  else choose(node);
}

function onPanelClick({ target }) {
  const link = target.closest(".link");
  if (target.matches(".close")) closePanel();
  else if (target.matches(".sample")) followListed(target);
  else if (link?.closest(".ends")) {
    const show = link.closest(".outcome") ? showOutcome : showNode;
    keepingPlace(() => follow(link.sample, link.node, { show }));
  } else if (link) goTo(link.node);
}

function wireControls() {
  for (const [id, command] of Object.entries(commands)) {
    Object.assign(byId(id), { onclick: () => command(), title: say(id), ariaLabel: say(id) });
    byId(id).textContent ||= say(id);
  }
  byId("steps").hidden = !steps.length;
  byId("report").hidden = !data.report.length;
  byId("cards").ariaLabel = document.title;
  byId("map").title = say("overview");
  Object.assign(query, { placeholder: say("search"), ariaLabel: say("search") });
  query.oninput = () => (query.value ? complain("") : search(""));
  byId("search").onsubmit = (event) => {
    event.preventDefault();
    search(query.value.trim());
  };
  viewport.addEventListener("click", onViewportClick);
  viewport.addEventListener("focusin", ({ target }) => {
    if (target.matches(".card:focus-visible")) keepInSight([target.node]);
  });
  panel.addEventListener("click", onPanelClick);
  document.addEventListener("click", onAnyClick, true);
  document.addEventListener("keydown", onKey);
  window.addEventListener("popstate", followAddress);
  new ResizeObserver(() => keepInSight([current()])).observe(viewport);
}

document.body.classList.toggle("sideways", data.isSideways);
writeHeading();
wireControls();
drawOverview((node) => goTo(node, { isJump: true }));
start();
if (location.hash) followAddress();
