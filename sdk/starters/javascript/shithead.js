// @ts-check
// shithead, shithead-trumps and dogfight. Suits do not matter, so a card is just its rank.
/** @import { Action, ShitheadTurn } from "./card-arena/index.js" */

const RANKS = "23456789TJQKA";
const GO_ON_ANYTHING = ["reset", "burn", "transparent", "ceiling", "attack"];

/** @type {(turn: ShitheadTurn, action: Action) => number} */
export function shitheadWorth({ rules }, { kind, args }) {
  const values = args.map((rank) => {
    const index = RANKS.indexOf(rank);
    return GO_ON_ANYTHING.includes(rules.powers[index]) ? RANKS.length + index : index;
  });
  switch (kind) {
    case "face-up": // Save the best cards for the end.
      return values.reduce((sum, value) => sum + value, 0);
    case "play": // Shed the worst rank: all of it, unless it is one that goes on anything.
    case "jump":
      return 1000 - 10 * values[0] + (values[0] < RANKS.length ? args.length : -args.length);
    case "flip":
      return 1;
    default:
      return 0;
  }
}
