// @ts-check
// sheepshead and sheepshead-bid. A card is rank then suit, such as "QC".
/** @import { Action, SheepsheadTurn } from "./card-arena/index.js" */

/** @type {Record<string, number>} */
const POINTS = { A: 11, T: 10, K: 4, Q: 3, J: 2 };

/** @type {(turn: SheepsheadTurn, action: Action) => number} */
export function sheepsheadWorth(turn, { kind, args }) {
  const { hand, contract } = turn.view;
  const trumps = (/** @type {string} */ suit) => hand.filter((card) => isTrump(card, suit)).length;
  switch (kind) {
    case "pick": {
      const suits = turn.rules.trump ? [turn.rules.trump] : [..."CSHD"];
      return Math.max(...suits.map(trumps)) > hand.length * 0.6 ? 1 : -1;
    }
    case "trump":
      return trumps(args[0]);
    case "bury":
      return isTrump(args[0], contract?.trump ?? "") ? -1 : points(args[0]);
    case "play":
      return playWorth(turn, args[0]);
    case "call":
    case "pass":
      return 0;
    default: // Going alone, blitzing and rapping raise the stakes.
      return -1;
  }
}

/** @type {(turn: SheepsheadTurn, card: string) => number} */
function playWorth({ view, seat }, card) {
  const trump = view.contract?.trump ?? "";
  const picker = view.contract?.picker ?? null;
  const led = view.trick[0] ?? card;
  const power = strength(card, led, trump);
  // If nobody picked, points are bad.
  if (picker === null) return -power;
  // The picker's side draws trump, and the others lead their high fail cards.
  if (!view.trick.length) {
    const attacking = seat === picker || seat === view.partner;
    return attacking || !isTrump(card, trump) ? power : -power;
  }
  const wins = view.trick.every((other) => power > strength(other, led, trump));
  return wins ? 1000 - power : -points(card) - power;
}

/** @type {(card: string, led: string, trump: string) => number} */
function strength(card, led, trump) {
  if (card[0] === "Q") return 40 + "DHSC".indexOf(card[1]);
  if (card[0] === "J") return 30 + "DHSC".indexOf(card[1]);
  const rank = 1 + "789KTA".indexOf(card[0]);
  if (card[1] === trump) return 20 + rank;
  return card[1] === led[1] ? rank : 0;
}

/** @type {(card: string, trump: string) => boolean} */
const isTrump = (card, trump) => card[0] === "Q" || card[0] === "J" || card[1] === trump;

/** @type {(card: string) => number} */
const points = (card) => POINTS[card[0]] ?? 0;
