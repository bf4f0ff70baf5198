// Compiled by scripts/check_javascript_types.sh and never run. Each expected error must occur.
import { ArenaError, connect, run } from "./card-arena/index.js";
import type { Bot, PlainTurn, Result, Turn, messages } from "./card-arena/index.js";

type Memory = { seen: string[] };

class Counter {
  maxTurns = 64;
  concurrency = 4;
  wantsText = true;
  total = 0;

  act(turn: Turn<Memory>) {
    (turn.memory.seen ??= []).push(...turn.events.flatMap((event) => event.cards));
    // @ts-expect-error: the family is not known yet.
    turn.view.pile;
    if (turn.family === "shithead") {
      const power: messages.ShitheadPower = turn.rules.powers[0];
      return power === "reset" && turn.view.pile.length ? "pickup" : turn.legal[0];
    }
    // @ts-expect-error: there is no such phase.
    turn.view.phase === "swap";
    // @ts-expect-error: nobody may know the partner yet.
    turn.view.partner.toFixed();
    return turn.rng.choice(turn.legal);
  }

  gameOver(result: Result<Memory>) {
    this.total += result.score + (result.memory.seen?.length ?? 0);
  }
}

const batched: Bot = { actMany: async (turns) => turns.map((turn) => turn.legal[0].text) };

await run(new Counter());
await run({ act: (turn: PlainTurn) => (turn.family === "whist" ? turn.view.hand[0] : turn.legal[0]) });
await run({ act: (turn) => turn.legal[turn.rng.below(turn.legal.length)] });
const parting: string = await connect(batched, { name: "batched", practice: { deals: 5 } });
new ArenaError(parting).message;

// @ts-expect-error: a bot must have act or actMany.
await run({ gameOver() {} });
// @ts-expect-error: an index is not a choice.
await run({ act: () => 0 });
// @ts-expect-error: the option is misspelt.
await connect(batched, { nmae: "batched" });
