// The protobuf wire format, as far as the referee's messages use it.
import { ENUMS, MESSAGES } from "./schema.js";

const VARINT = 0;
const FIXED64 = 1;
const DELIMITED = 2;
const FIXED32 = 5;

const SHORT_BYTES = 3;
const shortStrings = new Map();

class Reader {
  constructor(bytes) {
    this.bytes = bytes;
    this.at = 0;
  }

  /** Exact up to 2^53, which no number in the protocol reaches. */
  varint() {
    let byte = this.bytes[this.at++];
    let value = byte & 0x7f;
    for (let scale = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.bytes[this.at++];
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  /** Reads a length, and returns where the bytes that it counts end. */
  end() {
    const end = this.varint() + this.at;
    if (!(end <= this.bytes.length)) throw new RangeError("a field runs past the end of its message");
    return end;
  }

  double() {
    this.at += 8;
    return this.bytes.readDoubleLE(this.at - 8);
  }

  string() {
    const end = this.end();
    const start = this.at;
    this.at = end;
    if (end - start > SHORT_BYTES) return this.bytes.toString("utf8", start, end);
    // Most strings are cards, and looking one up is much quicker than decoding it.
    let key = 1;
    for (let at = start; at < end; at++) key = (key << 8) | this.bytes[at];
    let text = shortStrings.get(key);
    if (text === undefined) shortStrings.set(key, (text = this.bytes.toString("utf8", start, end)));
    return text;
  }

  skip(wire) {
    if (wire === VARINT) this.varint();
    else if (wire === DELIMITED) this.at = this.end();
    else if (wire === FIXED64) this.at += 8;
    else if (wire === FIXED32) this.at += 4;
    else throw new RangeError(`there is no wire type ${wire}`);
  }
}

function writeVarint(out, value) {
  if (!Number.isSafeInteger(value) || value < 0) throw new RangeError(`${value} does not fit a varint`);
  for (; value >= 0x80; value = Math.floor(value / 0x80)) out.push((value % 0x80) | 0x80);
  out.push(value);
}

function writeDelimited(out, bytes) {
  writeVarint(out, bytes.length);
  for (const byte of bytes) out.push(byte);
}

function writeDouble(out, value) {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleLE(value);
  out.push(...bytes);
}

const unsigned = { wire: VARINT, zero: 0, read: (reader) => reader.varint(), write: writeVarint };

const types = {
  uint32: unsigned,
  uint64: unsigned,
  sint32: {
    wire: VARINT,
    zero: 0,
    read(reader) {
      const zigzag = reader.varint();
      return (zigzag >>> 1) ^ -(zigzag & 1);
    },
    write: (out, value) => writeVarint(out, value < 0 ? -2 * value - 1 : 2 * value),
  },
  bool: { wire: VARINT, zero: false, read: (reader) => reader.varint() !== 0, write: (out, on) => out.push(+on) },
  double: { wire: FIXED64, zero: 0, read: (reader) => reader.double(), write: writeDouble },
  string: {
    wire: DELIMITED,
    zero: "",
    read: (reader) => reader.string(),
    write: (out, text) => writeDelimited(out, Buffer.from(text)),
  },
  bytes: {
    wire: DELIMITED,
    zero: Buffer.alloc(0),
    read(reader) {
      const end = reader.end();
      return reader.bytes.subarray(reader.at, (reader.at = end));
    },
    write: writeDelimited,
  },
};

function enumType(names) {
  return {
    wire: VARINT,
    zero: names[0],
    // A value from a later release stays a number.
    read(reader) {
      const number = reader.varint();
      return names[number] ?? number;
    },
    write: (out, name) => writeVarint(out, Number(Object.keys(names).find((key) => names[key] === name) ?? name)),
  };
}

class MessageType {
  wire = DELIMITED;
  byNumber = [];

  constructor(rows) {
    this.fields = rows.map(([number, name, type, label]) => {
      const { wire, zero } = (type = typeNamed(type));
      const repeated = label === "repeated";
      const absent = label === "single" ? zero : null;
      return { number, name, type, repeated, packed: repeated && wire !== DELIMITED, absent };
    });
    for (const field of this.fields) this.byNumber[field.number] = field;
    this.blank = Object.fromEntries(this.fields.map((field) => [field.name, field.absent]));
    this.lists = this.fields.filter((field) => field.repeated).map((field) => field.name);
  }

  read(reader, end = reader.end()) {
    const message = { ...this.blank };
    for (const name of this.lists) message[name] = [];
    while (reader.at < end) {
      const tag = reader.varint();
      const field = this.byNumber[tag >>> 3];
      const wire = tag & 7;
      if (wire === field?.type.wire) {
        if (field.repeated) message[field.name].push(field.type.read(reader));
        else message[field.name] = field.type.read(reader);
      } else if (wire === DELIMITED && field?.packed) {
        for (const last = reader.end(); reader.at < last;) message[field.name].push(field.type.read(reader));
      } else reader.skip(wire);
    }
    if (reader.at !== end) throw new RangeError("a field runs past the end of its message");
    return message;
  }

  write(out, message) {
    writeDelimited(out, this.bytesOf(message));
  }

  bytesOf(message) {
    const out = [];
    for (const { number, name, type, repeated, packed, absent } of this.fields) {
      const value = message[name] ?? absent;
      if (value === absent) continue;
      if (packed && value.length) {
        const items = [];
        for (const item of value) type.write(items, item);
        writeVarint(out, number * 8 + DELIMITED);
        writeDelimited(out, items);
        continue;
      }
      for (const item of repeated ? value : [value]) {
        writeVarint(out, number * 8 + type.wire);
        type.write(out, item);
      }
    }
    return out;
  }
}

function typeNamed(name) {
  return (types[name] ??= name in ENUMS ? enumType(ENUMS[name]) : new MessageType(MESSAGES[name]));
}

/** Returns a message with every field present: one that was not sent is zero, empty or null. */
export function decode(typeName, bytes) {
  return typeNamed(typeName).read(new Reader(bytes), bytes.length);
}

/** Fields may be left out of `message`. */
export function encode(typeName, message) {
  return Buffer.from(typeNamed(typeName).bytesOf(message));
}
