// The replay's controls and commentary.

import { writeCard } from "./cards.js";
import { fetchJson, unpackFrames } from "./frames.js";
import { Table, element } from "./table.js";

const [PLAY, PAUSE] = ["M4 2v12l10-6z", "M3 2h4v12H3zM9 2h4v12H9z"];
const BEAT = 1000;
const STORY_LINES = 40;

const get = (id) => document.getElementById(id);
const table = new Table(get("felt"));
const names = table.seats.map((seat) => seat.ariaLabel);
const keepsStill = matchMedia("(prefers-reduced-motion: reduce)");

let frames = [];
let at = 0;
let timer = null;
let addressTimer = null;

/** Returns a line with its seats, written {0}, named, and its cards drawn. */
function told(line) {
  return line.split(/(\{\d\}|\b[2-9TJQKA][CSHD]\b)/).map((part, index) => {
    if (index % 2 === 0) return part.replace(/\bT\b/g, "10");
    return part.startsWith("{") ? element("b", "", names[part[1]]) : writeCard(part);
  });
}

function tell(frame) {
  const facts = [["Hand", `${frame.hand + 1} of ${frames.at(-1).hand + 1}`], ...frame.facts];
  get("facts").replaceChildren(
    ...facts.flatMap(([label, value]) => [element("dt", "", label), element("dd", "", ...told(value))]),
  );
  // The lines of a deal list every hand, which the table shows better.
  const said = ({ mover, lines }) => told((mover === null ? lines.slice(0, 1) : lines).join(" "));
  get("commentary").replaceChildren(...said(frame));
  const recent = frames.slice(Math.max(at + 1 - STORY_LINES, 0), at + 1).reverse();
  const link = (each) => Object.assign(element("a", "", ...said(each)), { href: `#move-${each.move}`, tabIndex: -1 });
  get("story").replaceChildren(...recent.map((each) => element("li", "", link(each))));
}

function show(index, slides = false) {
  if (!frames.length) return;
  at = Math.min(Math.max(index, 0), frames.length - 1);
  const frame = frames[at];
  const isOver = at === frames.length - 1;
  const speed = timer ? get("speed").value : 1;
  table.show(frame, slides && frame.mover !== null && !keepsStill.matches ? Math.min(320, (0.8 * BEAT) / speed) : 0);
  tell(frame);
  Object.assign(get("scrub"), { max: frames.length - 1, value: at, ariaValueText: `Move ${frame.move}` });
  Object.assign(get("move"), { textContent: `${frame.move} / ${frames.at(-1).move}`, href: `#move-${frame.move}` });
  get("result").hidden = !isOver;
  if (isOver) pause();
  // Browsers ration changes of address, so a run of quick steps makes only one.
  clearTimeout(addressTimer);
  const address = `${viewQuery()}#move-${frame.move}`;
  addressTimer = setTimeout(() => history.replaceState(null, "", address), 200);
}

function viewQuery(path = location.pathname) {
  return get("view").value ? `${path}?seat=${get("view").value}` : path;
}

function setTimer(next) {
  clearTimeout(timer);
  timer = next;
  get("play").ariaPressed = String(next !== null);
  get("play").querySelector("path").setAttribute("d", next === null ? PLAY : PAUSE);
  get("commentary").ariaLive = next === null ? "polite" : "off";
}

function pause() {
  setTimer(null);
}

function playOn() {
  const next = (at + 1) % frames.length;
  // A move that ends a trick or a hand has more to read.
  setTimer(setTimeout(playOn, (BEAT * Math.min(1 + 0.6 * (frames[next].lines.length - 1), 3)) / get("speed").value));
  show(next, true);
}

function go(index) {
  pause();
  show(index, Math.abs(index - at) === 1);
}

const indexOf = (move) => frames.findLastIndex((frame) => frame.move <= move);
const linkedMove = () => Number(location.hash.match(/^#move-(\d+)$/)?.[1] ?? frames[at]?.move ?? 0);

async function load(move) {
  const seat = get("view").value;
  try {
    const loaded = unpackFrames(await fetchJson(viewQuery(get("replay").dataset.frames)));
    if (seat !== get("view").value) return;
    frames = loaded;
    get("trouble").hidden = true;
  } catch (error) {
    Object.assign(get("trouble"), { hidden: false, textContent: `The game cannot be shown. ${error.message}` });
    get("replay").hidden = !frames.length;
    return;
  }
  table.arrange(Number(seat), frames);
  show(indexOf(move));
}

function nextHand() {
  const start = frames.findIndex((frame) => frame.hand > frames[at].hand);
  go(start < 0 ? Infinity : start);
}

function nextView() {
  get("view").selectedIndex = (get("view").selectedIndex + 1) % get("view").length;
  load(frames[at].move);
}

const BUTTONS = {
  first: () => go(0),
  back: () => go(at - 1),
  play: () => (timer === null ? playOn() : pause()),
  forward: () => go(at + 1),
  last: () => go(Infinity),
};
const KEYS = {
  Home: BUTTONS.first,
  ArrowLeft: BUTTONS.back,
  " ": BUTTONS.play,
  ArrowRight: BUTTONS.forward,
  End: BUTTONS.last,
  "[": () => go(frames.findLastIndex((frame, index) => frame.mover === null && index < at)),
  "]": nextHand,
  v: nextView,
  V: nextView,
};

function press(event) {
  // Many keyboards need AltGr for the brackets, and it may count as Ctrl and Alt.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  const isTaken = event.target.matches(event.key === " " ? "select, button" : "select");
  if (!frames.length || isShortcut || isTaken || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
}

for (const [id, act] of Object.entries(BUTTONS)) get(id).addEventListener("click", () => frames.length && act());
get("scrub").addEventListener("input", ({ target }) => go(target.valueAsNumber));
get("view").addEventListener("change", () => load(frames[at]?.move ?? 0));
addEventListener("keydown", press);
addEventListener("hashchange", () => go(indexOf(linkedMove())));
addEventListener("resize", () => show(at));
load(linkedMove());
