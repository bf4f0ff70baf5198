// The replay's controls and commentary.

import { writeCard } from "./cards.js";
import { loadFilm } from "./film.js";
import { Table, element } from "./table.js";

const [PLAY, PAUSE] = ["M4 2v12l10-6z", "M3 2h4v12H3zM9 2h4v12H9z"];
const BEAT = 1000;
const STORY_LINES = 40;

const get = (id) => document.getElementById(id);
const table = new Table(get("felt"));
const names = table.seats.map((seat) => seat.ariaLabel);
const keepsStill = matchMedia("(prefers-reduced-motion: reduce)");

let film = [];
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
  const facts = [["Hand", `${frame.hand + 1} of ${film.at(-1).hand + 1}`], ...frame.facts];
  get("facts").replaceChildren(
    ...facts.flatMap(([label, value]) => [element("dt", "", label), element("dd", "", ...told(value))]),
  );
  // The lines of a deal list every hand, which the table shows better.
  const said = ({ mover, lines }) => told((mover === null ? lines.slice(0, 1) : lines).join(" "));
  get("commentary").replaceChildren(...said(frame));
  const recent = film.slice(Math.max(at + 1 - STORY_LINES, 0), at + 1).reverse();
  const link = (each) => Object.assign(element("a", "", ...said(each)), { href: `#move-${each.move}`, tabIndex: -1 });
  get("story").replaceChildren(...recent.map((each) => element("li", "", link(each))));
}

function show(index, slides = false) {
  if (!film.length) return;
  at = Math.min(Math.max(index, 0), film.length - 1);
  const frame = film[at];
  const isOver = at === film.length - 1;
  const speed = timer ? get("speed").value : 1;
  table.show(frame, slides && frame.mover !== null && !keepsStill.matches ? Math.min(320, (0.8 * BEAT) / speed) : 0);
  tell(frame);
  Object.assign(get("scrub"), { max: film.length - 1, value: at, ariaValueText: `Move ${frame.move}` });
  Object.assign(get("move"), { textContent: `${frame.move} / ${film.at(-1).move}`, href: `#move-${frame.move}` });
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
  const next = (at + 1) % film.length;
  // A move that ends a trick or a hand has more to read.
  setTimer(setTimeout(playOn, (BEAT * Math.min(1 + 0.6 * (film[next].lines.length - 1), 3)) / get("speed").value));
  show(next, true);
}

function go(index) {
  pause();
  show(index, Math.abs(index - at) === 1);
}

const indexOf = (move) => film.findLastIndex((frame) => frame.move <= move);
const linkedMove = () => Number(location.hash.match(/^#move-(\d+)$/)?.[1] ?? film[at]?.move ?? 0);

async function load(move) {
  const seat = get("view").value;
  try {
    const loaded = await loadFilm(viewQuery(get("replay").dataset.frames));
    if (seat !== get("view").value) return;
    film = loaded;
    get("trouble").hidden = true;
  } catch (error) {
    Object.assign(get("trouble"), { hidden: false, textContent: `The game cannot be shown. ${error.message}` });
    get("replay").hidden = !film.length;
    return;
  }
  table.arrange(Number(seat), film);
  show(indexOf(move));
}

function nextHand() {
  const start = film.findIndex((frame) => frame.hand > film[at].hand);
  go(start < 0 ? Infinity : start);
}

function nextView() {
  get("view").selectedIndex = (get("view").selectedIndex + 1) % get("view").length;
  load(film[at].move);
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
  "[": () => go(film.findLastIndex((frame, index) => frame.mover === null && index < at)),
  "]": nextHand,
  v: nextView,
  V: nextView,
};

function press(event) {
  // Many keyboards need AltGr for the brackets, and it may count as Ctrl and Alt.
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(event.key));
  const isTaken = event.target.matches(event.key === " " ? "select, button" : "select");
  if (!film.length || isShortcut || isTaken || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
}

for (const [id, act] of Object.entries(BUTTONS)) get(id).addEventListener("click", () => film.length && act());
get("scrub").addEventListener("input", ({ target }) => go(target.valueAsNumber));
get("view").addEventListener("change", () => load(film[at]?.move ?? 0));
addEventListener("keydown", press);
addEventListener("hashchange", () => go(indexOf(linkedMove())));
addEventListener("resize", () => show(at));
load(linkedMove());
