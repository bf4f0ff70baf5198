import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { decode, encode } from "../../../sdk/javascript/codec.js";
import { Session } from "../../../sdk/javascript/session.js";

const logged = mock.method(console, "error", () => {}).mock;
const variant = { spec: "sheepshead", sheepshead: { players: 5 } };
const received = (response) => decode("PlayResponse", encode("PlayResponse", response));

function turns(id, games, texts = ["pass", "pick"]) {
  const legal = texts.map((text) => ({ text }));
  const each = games.map((game) => ({ id: 100 + game, game, seed: game, sheepshead: { hand: ["QC"] }, legal }));
  return received({ turns: { id, variant, clock: { allowanceSeconds: 1, bankSeconds: 5 }, turns: each } });
}

const answers = (bot, ...given) => new Session(bot).handle(turns(1, ...given));

test("a turn holds its family's view and rules, and its share of the clock", async () => {
  let seen;
  await answers({ act: (turn) => (seen = turn).legal[0] }, [1, 2]);
  const { family, view, rules, seconds, bankSeconds } = seen;
  assert.deepEqual([family, view.hand, rules.players, seconds, bankSeconds], ["sheepshead", ["QC"], 5, 0.5, 5]);
});

test("an action may be given as itself, as a copy, as text or as a promise", async () => {
  const ways = [(turn) => turn.legal[1], (turn) => ({ ...turn.legal[1] }), () => " PICK ", async () => "pick"];
  const { choices, note } = await answers({ act: (turn) => ways[turn.game](turn) }, [0, 1, 2, 3]);
  assert.deepEqual([choices, note], [[1, 1, 1, 1], ""]);
});

test("async turns are under way together up to the bot's concurrency, and keep their order", async () => {
  for (const [concurrency, expected] of [[undefined, 1], [3, 3]]) {
    let [underWay, most] = [0, 0];
    async function act(turn) {
      most = Math.max(most, ++underWay);
      for (let step = turn.game; step < 6; step++) await null;
      underWay--;
      return turn.legal[turn.game % 2];
    }
    const { choices } = await answers({ act, concurrency }, [0, 1, 2, 3, 4]);
    assert.deepEqual([choices, most], [[0, 1, 0, 1, 0], expected]);
  }
});

test("a bot that reads a text it has not asked for is told how to ask", async () => {
  assert.match((await answers({ act: (turn) => turn.text }, [1])).note, /wantsText: true/);
});

test("the order of an action's words matters only where it tells two apart", async () => {
  const texts = ["blind 1 2", "blind 2 1", "face-up A K T"];
  const { choices } = await answers({ act: (turn) => ["Blind 2 1", "face-up t a k"][turn.game] }, [0, 1], texts);
  assert.deepEqual(choices, [1, 2]);
});

test("a bot that rearranges its lists still plays what it chose", async () => {
  assert.deepEqual((await answers({ act: (turn) => turn.legal.reverse().shift() }, [1])).choices, [1]);
  const actMany = (batch) => batch.splice(0).map((turn) => turn.legal[turn.game]);
  assert.deepEqual((await answers({ actMany }, [1, 0])).choices, [1, 0]);
});

test("an illegal answer is sent out of range, with what was legal", async () => {
  const { choices, crashedTurns, note } = await answers({ act() {} }, [1]);
  assert.ok(choices[0] >= 2);
  assert.deepEqual([crashedTurns, note], [[], "it returned undefined, but the legal actions were pass, pick"]);
});

test("an act that throws or rejects crashes its own turn only", async () => {
  const ways = [() => null.card, () => "pick", () => Promise.reject(new RangeError("lost"))];
  const { choices, crashedTurns, note } = await answers({ act: (turn) => ways[turn.game]() }, [0, 1, 2]);
  assert.deepEqual([choices.length, choices[1], crashedTurns, note], [3, 1, [100, 102], "RangeError: lost"]);
});

test("only the first few stack traces are logged", async () => {
  logged.resetCalls();
  await answers({ act: () => null.card }, [1, 2, 3, 4, 5]);
  assert.equal(logged.callCount(), 3);
});

test("an actMany that miscounts crashes all its turns", async () => {
  const { crashedTurns, note } = await answers({ actMany: async () => ["pick"] }, [1, 2]);
  assert.deepEqual([crashedTurns, note], [[101, 102], "TypeError: actMany returned 1 actions for 2 turns"]);
});

test("memory lasts for one game, and turns that are sent again do not touch it", async () => {
  const ended = [];
  const session = new Session({
    act({ memory }) {
      memory.turns = (memory.turns ?? 0) + 1;
      return "pick";
    },
    gameOver: ({ game, score, memory }) => ended.push([game, score, memory.turns]),
  });
  await session.handle(turns(1, [1, 2]));
  const first = await session.handle(turns(2, [1]));
  assert.deepEqual(await session.handle(turns(2, [1])), first);
  const results = [1, 2, 3, 1].map((game) => ({ game, seat: 1, scores: [0, -game] }));
  assert.equal(await session.handle(received({ results: { variant, results } })), null);
  assert.deepEqual(ended, [
    [1, -1, 2],
    [2, -2, 1],
    [3, -3, undefined],
    [1, -1, undefined],
  ]);
});

test("a strike is logged, and a message of an unknown kind is ignored", async () => {
  const session = new Session({ act: () => "pick" });
  logged.resetCalls();
  assert.equal(await session.handle(received({})), null);
  await session.handle(received({ strike: { cause: "The bot was late" } }));
  assert.deepEqual(
    logged.calls.flatMap((call) => call.arguments),
    ["Strike: The bot was late"],
  );
});

test("what is not a bot is refused with an example", () => {
  for (const bot of [
    undefined,
    {},
    () => "pick",
    class {
      act() {}
    },
  ])
    assert.throws(() => new Session(bot), /new MyBot/);
  assert.throws(() => new Session({ act() {}, maxTurns: -1 }), /maxTurns must be a whole number, not -1/);
});

test("a note is sent as text in the place of its turn, and a bot without notes sends none", async () => {
  const notes = [
    () => null,
    () => ({ pass: 0, pick: 2 / 3 }),
    (turn) => new Map([[turn.legal[1], "yes"]]),
    () => "🂡".repeat(9999),
  ];
  const act = (turn) => (turn.attachNote(notes[turn.game](turn)), "pick");
  const sent = encode("PlayRequest", { answers: await answers({ act }, [0, 1, 2, 3]) });
  const expected = ["", "pick: 0.666667\npass: 0", "pick: yes", "🂡".repeat(501)];
  assert.deepEqual(decode("PlayRequest", sent).answers.turnNotes, expected);
  assert.equal((await answers({ act: () => "pick" }, [1])).turnNotes, undefined);
});
