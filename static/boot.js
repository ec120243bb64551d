// Loads the page and then the engine, and lends the page a way to start workers.

const { js, wasm, worker } = /** @type {HTMLElement} */ (document.querySelector("script[data-wasm]")).dataset;
const loading = /** @type {HTMLElement} */ (document.getElementById("loading"));

/** @param {string} path */
async function download(path) {
  const response = await fetch(path);
  if (!response.ok) throw new Error(`${path} answered with status ${response.status}`);
  return response;
}

/** Fetched and compiled once: every worker then starts without the network, and shares the optimised code. */
async function loadEngine() {
  const [glue, module] = await Promise.all([
    download(`${worker}.js`).then((response) => response.text()),
    download(`${worker}.wasm`).then(async (response) => WebAssembly.compile(await response.arrayBuffer())),
  ]);
  const start = "onmessage = ({ data }) => wasm_bindgen({ module_or_path: data }).catch(reportError);";
  // Only a worker started from a blob inherits the page's Content Security Policy.
  const script = URL.createObjectURL(new Blob([glue, "\n", start], { type: "text/javascript" }));
  return { script, module };
}

async function loadPage() {
  const [page, response] = await Promise.all([import(new URL(String(js), document.baseURI).href), download(String(wasm))]);
  return { start: page.default, bytes: await response.arrayBuffer() };
}

const page = loadPage();
// On a slow line the page shows three times as soon if it need not share it.
const engine = page.then(loadEngine);

async function startWorker() {
  const { script, module } = await engine;
  const started = new Worker(script);
  started.postMessage(module);
  return started;
}

Object.assign(globalThis, { lapwing: { startWorker } });

try {
  const { start, bytes } = await page;
  await start({ module_or_path: bytes });
  loading.remove();
} catch (error) {
  loading.textContent = `Lapwing could not start (${error}). Reload the page in a current browser.`;
}

// Without a service worker, as on plain HTTP or in a private window, only offline use is lost.
engine.then(() => navigator.serviceWorker?.register("service-worker.js")).catch(console.warn);
