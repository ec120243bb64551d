// Times Lapwing's training against TensorFlow.js, interleaved on one thread of one Chromium: bench/run training
// Work is counted against the thread's CPU time, so other programs on the machine matter little.

import { chromium } from "@playwright/test";
import { LAUNCH, serve } from "../../tests/browser/site.js";

const WINDOW_MS = 200;
const WASM = "target/wasm32-unknown-unknown/release/lapwing_training_bench.wasm";
const SCRIPTS = ["tfjs/dist/tf.min.js", "tfjs-backend-wasm/dist/tf-backend-wasm.min.js"];
const rounds = Number(process.argv[2] ?? 7);

/** Runs in the page. Gives the work done in one window. @param {[string, string, number]} contest */
async function work([name, contender, milliseconds]) {
  const step = /** @type {any} */ (globalThis).contests[name][contender];
  let done = 0;
  for (const start = performance.now(); performance.now() - start < milliseconds; ) done += await step();
  return done;
}

const site = await serve(import.meta.dirname);
const browser = await chromium.launch(LAUNCH);
try {
  const page = await browser.newPage();
  await page.goto(site.url + "index.html");
  for (const script of SCRIPTS) await page.addScriptTag({ url: `node_modules/@tensorflow/${script}` });
  const names = await page.evaluate(
    async ([module, wasm]) => {
      const contests = await (await import(module)).contenders(wasm);
      Object.assign(globalThis, { contests });
      return Object.entries(contests).map(([name, contest]) => ({ name, contenders: Object.keys(contest) }));
    },
    [site.url + "contenders.js", WASM],
  );
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const cpuSeconds = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return Number(metrics.find(({ name }) => name === "ThreadTime")?.value);
  };

  /** @type {Record<string, Record<string, number>>} */
  const table = {};
  for (const { name, contenders } of names) {
    const best = Object.fromEntries(contenders.map((contender) => [contender, 0]));
    for (let round = 0; round < rounds; round++) {
      for (const contender of contenders) {
        const start = await cpuSeconds();
        const done = await page.evaluate(work, /** @type {[string, string, number]} */ ([name, contender, WINDOW_MS]));
        best[contender] = Math.max(best[contender], done / ((await cpuSeconds()) - start));
      }
    }
    const { lapwing, ...peers } = best;
    const ratios = Object.entries(peers).map(([peer, rate]) => [`÷ ${peer}`, Number((lapwing / rate).toFixed(2))]);
    table[name] = { "each second": Number(lapwing.toPrecision(3)), ...Object.fromEntries(ratios) };
  }
  console.table(table);
  console.log(`Each contender's best of ${rounds} windows, in Chromium ${browser.version()}.`);
} finally {
  await browser.close();
  site.close();
}
