// Times the page's own worker against @foxglove/ulog, in one Node process and on the same signals:
// scripts/build && npm ci && node bench/logs/wasm.js dist LOG.ulg...
// Times are CPU seconds, the least of a few interleaved runs. Lapwing reads the log into flights, which is all that its
// ProposeMapping job does to a ULog.

import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { runInThisContext } from "node:vm";

const require = createRequire(import.meta.url);
const { MessageType, ULog } = require("@foxglove/ulog");

const RUNS = 5;
/** That job in postcard, where a variant is its index: `Job::Logs`, then the task. */
const READ = Uint8Array.of(0, 0);
/** The index of `Reply::Done`. */
const DONE = 2;
const [site, ...logs] = process.argv.slice(2);
const dialect = readFileSync(new URL("../../src/log/px4/mod.rs", import.meta.url), "utf8");
const TOPICS = new Set([...dialect.matchAll(/want\("([^"]+)"/g)].flatMap((match) => match[1].split(" ")));

/** Starts the worker with just enough of a browser around it, and gives a function that runs a job on a log. */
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
  return (/** @type {Uint8Array} */ job, /** @type {ArrayBuffer} */ bytes) => {
    const file = { name: "log", size: bytes.byteLength, slice: bytes.slice.bind(bytes) };
    Reflect.apply(Object(scope.onmessage), scope, [{ data: [job, file] }]);
    if (last[0][0] !== DONE) throw new Error(new TextDecoder().decode(last[0]));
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
const totals = [0, 0];
for (const log of logs) {
  const bytes = new Uint8Array(readFileSync(log)).buffer;
  const works = [() => withFoxglove(bytes), () => withLapwing(READ, bytes)];
  const least = works.map(() => Infinity);
  for (let run = 0; run < RUNS; run++) {
    for (const [index, work] of works.entries()) least[index] = Math.min(least[index], await seconds(work));
  }
  least.forEach((time, index) => (totals[index] += time));
}
const [peer, own] = totals;
console.log(`${logs.length} logs: @foxglove/ulog ${peer.toFixed(2)} s; Lapwing ${own.toFixed(3)} s (${(peer / own).toFixed(1)}x)`);
