import assert from "node:assert/strict";
import { test } from "node:test";
import { Rng } from "../../../sdk/javascript/rng.js";

test("all the bits of a seed matter, and nothing else does", () => {
  const first = (seed) => new Rng(seed).random();
  assert.equal(first(12345), first(12345));
  assert.equal(new Set(Array.from({ length: 53 }, (_, bit) => first(2 ** bit))).size, 53);
});

test("neighbouring seeds shuffle evenly", () => {
  const items = ["a", "b", "c"];
  const counts = {};
  for (let seed = 0; seed < 6000; seed++) {
    const order = new Rng(seed).shuffled(items).join("");
    counts[order] = (counts[order] ?? 0) + 1;
  }
  assert.deepEqual(items, ["a", "b", "c"]);
  assert.equal(Object.keys(counts).length, 6);
  for (const count of Object.values(counts)) assert.ok(Math.abs(count - 1000) < 120, `${count} is far from 1000`);
});

test("a choice can be any item, and needs one", () => {
  const rng = new Rng(1);
  assert.deepEqual(new Set(Array.from({ length: 50 }, () => rng.choice([1, 2, 3]))), new Set([1, 2, 3]));
  assert.throws(() => rng.choice([]), /empty list/);
});
