// Fetches a game's frames, as arena/web/games.py packs them. The browser knows no rules.

const byName = (piles) => Object.fromEntries(piles);

export async function loadFrames(address) {
  const reply = await fetch(address);
  if (!reply.ok) {
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    throw new Error(page.getElementById("cause")?.textContent ?? reply.statusText);
  }
  const { parts, frames } = await reply.json();
  const seat = ([piles, roles, note, total]) => ({ piles: byName(piles), roles, note, total });
  return frames.map(([move, hand, mover, lines, [facts, middle, ...seats]]) => ({
    move,
    hand,
    mover,
    lines,
    facts: parts[facts],
    middle: parts[middle],
    get seats() {
      return seats.map((part) => seat(parts[part]));
    },
  }));
}
