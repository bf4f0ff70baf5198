import assert from "node:assert/strict";
import { test } from "node:test";
import { decode, encode } from "../../../sdk/javascript/codec.js";
import { MESSAGES } from "../../../sdk/javascript/schema.js";
import { frame, unframe } from "../../../sdk/javascript/stream.js";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex");

async function unframed(chunks) {
  const bodies = [];
  for await (const body of unframe(chunks)) bodies.push(body);
  return bodies;
}

test("fields from a later release are skipped, whatever their wire type", () => {
  const later = "48 9601  51 0000000000000000  5a 02 0801  65 00000000";
  assert.deepEqual(decode("Strike", hex(`08 07 ${later} 12 02 6869`)), { id: 7, cause: "hi" });
});

test("a known field with another wire type is skipped, as the protobuf library does", () => {
  assert.deepEqual(decode("Strike", hex("0a 02 1001  10 05  08 07")), { id: 7, cause: "" });
});

test("a field's number may need a tag of several bytes", () => {
  MESSAGES.Wide = [
    [16, "text", "string", "single"],
    [2048, "numbers", "uint32", "repeated"],
    [2 ** 29 - 1, "last", "bool", "single"],
  ];
  const [message, bytes] = [{ text: "a", numbers: [1], last: true }, hex("8201 01 61  828001 01 01  f8ffffff0f 01")];
  assert.deepEqual([encode("Wide", message), decode("Wide", bytes)], [bytes, message]);
});

test("a number that cannot be written exactly is refused", () => {
  for (const id of [-1, 1.5, NaN, 2 ** 53]) assert.throws(() => encode("Answers", { id }), RangeError);
});

test("an enum value from a later release stays a number", () => {
  assert.equal(decode("ShitheadView", hex("18 63")).phase, 99);
});

test("numbers may come packed or one by one", () => {
  assert.deepEqual(decode("Answers", hex("10 01  12 02 0203  10 04")).choices, [1, 2, 3, 4]);
});

test("seat 0 is told apart from nobody", () => {
  const seats = [0, null].map((seat) => decode("Event", encode("Event", { seat })).seat);
  assert.deepEqual(seats, [0, null]);
});

test("a message that is cut short is refused", () => {
  const whole = encode("Results", { results: [{ game: 2 ** 52, scores: [1.5] }] });
  for (let length = 1; length < whole.length; length++) {
    assert.throws(() => decode("Results", whole.subarray(0, length)), RangeError);
  }
});

test("messages come out whole however the stream is cut up", async () => {
  const bodies = [hex("0102030405060708"), hex(""), hex("09"), Buffer.alloc(40, 7)];
  const bytes = Buffer.concat(bodies.map(frame));
  for (let size = 1; size <= bytes.length; size++) {
    const chunks = [];
    for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
    assert.deepEqual(await unframed(chunks), bodies);
  }
});

test("a web page is not taken for a huge message", async () => {
  await assert.rejects(unframed([Buffer.from("<!doctype html>")]), /not gRPC/);
});
