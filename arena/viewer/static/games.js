// Loads one view of a game, as arena/viewer/views.py describes it, from a server or from a saved page.

import { fetchJson, unpackFrames } from "./frames.js";

const saved = JSON.parse(document.getElementById("saved-views")?.textContent ?? "null");

function unzipJson(base64) {
  if (!base64) throw new Error("This page does not hold that view.");
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** Returns an address with these parameters added, but for those that are null. */
export function withQuery(address, parameters) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== null));
  return String(query) ? `${address}${address.includes("?") ? "&" : "?"}${query}` : address;
}

/** `seat` is null for all cards open. */
export async function loadGame(rotation, seat) {
  const address = withQuery(rotation.frames, { seat });
  const view = await (saved ? unzipJson(saved[address]) : fetchJson(address));
  const decisions = view.decisions.map(([frame, hand, chose, legal]) => ({ frame, hand, chose, legal }));
  return { ...view, rotation, seat, decisions, frames: unpackFrames(view) };
}

/** Returns who plays each seat at a frame: the bots or, after a forfeit, their stand-ins. */
export function namesAt(game, index) {
  const names = [...game.names];
  for (const [seat, from, name] of game.standIns) if (index >= from) names[seat] = name;
  return names;
}
