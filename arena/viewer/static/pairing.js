// Lines up two games in which one seat had the same cards.

/**
 * Returns each game's decision where the seat first chose differently in a hand. Other seats may have played
 * differently too, so a difference counts only if both choices were open to both.
 */
function differenceIn(games, hand) {
  const [own, rival] = games.map((game) => game.decisions.filter((decision) => decision.hand === hand));
  const differ = (a, b) => b && a.chose !== b.chose && a.legal.includes(b.chose) && b.legal.includes(a.chose);
  const turn = own.findIndex((decision, index) => differ(decision, rival[index]));
  return turn < 0 ? null : [own[turn], rival[turn]];
}

const handsOf = (games) => [...Array(Math.min(...games.map((game) => game.frames.at(-1).hand)) + 1).keys()];

export function firstDifference(games) {
  return handsOf(games).map((hand) => differenceIn(games, hand)).find(Boolean) ?? null;
}

/** Returns the pairs of frames that are to be shown together: a hand's deal, its first difference, its first lead. */
function meetings(games, hand) {
  const first = (test) => games.map(({ frames }) => frames.findIndex((frame) => frame.hand === hand && test(frame)));
  const lead = first((frame) => frame.winning !== null);
  const difference = differenceIn(games, hand)?.map((decision) => decision.frame);
  const leadCounts = !lead.includes(-1) && (!difference || lead.every((frame, side) => frame > difference[side]));
  return [first(() => true), difference, leadCounts && lead].filter(Boolean);
}

/** Returns, for each step, the frame of each game. A game that reaches a meeting or its end first waits there. */
export function stepsOf(games) {
  if (games.length === 1) return games[0].frames.map((_, index) => [index]);
  const bounds = [...handsOf(games).flatMap((hand) => meetings(games, hand)), games.map((game) => game.frames.length)];
  return bounds.slice(1).flatMap((ends, index) => {
    const starts = bounds[index];
    const length = Math.max(...ends.map((end, side) => end - starts[side]));
    return Array.from({ length }, (_, step) => starts.map((start, side) => Math.min(start + step, ends[side] - 1)));
  });
}
