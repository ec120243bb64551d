// Times the page's own worker against @foxglove/ulog, in one Node process and on the same signals:
// scripts/build && npm install --prefix bench/logs && node bench/logs/wasm.js dist LOG.ulg...
// Times are CPU seconds, the least of a few interleaved runs. Lapwing's include hashing the file and summarising it.

import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { runInThisContext } from "node:vm";

const require = createRequire(import.meta.url);
const { MessageType, ULog } = require("@foxglove/ulog");
const { decode, encode } = require("@msgpack/msgpack");

const RUNS = 5;
const [site, ...logs] = process.argv.slice(2);
const dialect = readFileSync(new URL("../../src/log/px4/mod.rs", import.meta.url), "utf8");
const TOPICS = new Set([...dialect.matchAll(/want\("([^"]+)"/g)].flatMap((match) => match[1].split(" ")));

/** Starts the worker with just enough of a browser around it, and gives a function that inspects a log. */
function startWorker() {
  const built = (/** @type {RegExp} */ name) => readFileSync(path.join(site, readdirSync(site).find((file) => name.test(file)) ?? ""));
  /** @type {Uint8Array[]} */
  let last = [];
  const scope = Object.assign(globalThis, {
    postMessage: (/** @type {Uint8Array[]} */ reply) => (last = reply),
    FileReaderSync: class {
      readAsArrayBuffer = (/** @type {ArrayBuffer} */ slice) => slice;
    },
  });
  runInThisContext(`${built(/^worker.*\.js$/)}; wasm_bindgen`).initSync({ module: built(/^worker.*\.wasm$/) });
  return (/** @type {ArrayBuffer} */ bytes) => {
    const file = { name: "log", size: bytes.byteLength, slice: bytes.slice.bind(bytes) };
    Reflect.get(scope, "onmessage")({ data: [encode({ logs: { inspect: {} } }), file] });
    if (!decode(last[0]).Done) throw new Error(JSON.stringify(decode(last[0])));
  };
}

/** @param {ArrayBuffer} bytes */
async function withFoxglove(bytes) {
  // Its own DataReader fails on these logs, so each read gets a buffer of its own.
  const read = async (/** @type {number} */ at, /** @type {number} */ length) => new Uint8Array(bytes.slice(at, at + length));
  const size = bytes.byteLength;
  const log = new ULog({ open: async () => size, size: () => size, read });
  await log.open();
  const msgIds = new Set([...log.subscriptions].filter(([, { name }]) => TOPICS.has(name)).map(([id]) => id));
  let rows = 0;
  for await (const message of log.readMessages({ msgIds })) rows += Number(message.type === MessageType.Data);
  return rows;
}

/** @param {() => unknown} work */
async function seconds(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

const withLapwing = startWorker();
let [ours, theirs, worst, count] = [0, 0, Infinity, 0];
for (const log of logs) {
  const bytes = new Uint8Array(readFileSync(log)).buffer;
  let [own, peer] = [Infinity, Infinity];
  try {
    await withFoxglove(bytes);
  } catch (error) {
    console.log(`@foxglove/ulog cannot read ${path.basename(log)}: ${error}`);
    continue;
  }
  for (let run = 0; run < RUNS; run++) {
    own = Math.min(own, await seconds(() => withLapwing(bytes)));
    peer = Math.min(peer, await seconds(() => withFoxglove(bytes)));
  }
  [ours, theirs, worst, count] = [ours + own, theirs + peer, Math.min(worst, peer / own), count + 1];
}
const ratio = `${(theirs / ours).toFixed(1)}x (worst log ${worst.toFixed(1)}x)`;
console.log(`${count} logs: Lapwing ${ours.toFixed(3)} s, @foxglove/ulog ${theirs.toFixed(2)} s: ${ratio}`);
