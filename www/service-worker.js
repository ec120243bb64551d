// Keeps one whole release for offline use. scripts/stamp-release fills in its name and its files.

const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Caches belong to an origin, which several copies of Lapwing may share.
const PREFIX = `lapwing ${scope.registration.scope} `;
const CACHE = `${PREFIX}__RELEASE__`;
const FILES = "__FILES__".trim().split(" ");

async function keepRelease() {
  const cache = await caches.open(CACHE);
  await cache.addAll(FILES.map((file) => new Request(file, { cache: "no-cache" })));
  // An open page already holds its own engine in memory, so it need not be waited for.
  await scope.skipWaiting();
}

async function dropOtherReleases() {
  const others = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
}

/**
 * The network comes first, so that a new release shows on the next load.
 * @param {Request} request
 */
async function answer(request) {
  try {
    return await fetch(request);
  } catch {
    const kept = request.mode === "navigate" ? "index.html" : request;
    return (await caches.match(kept, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true })) ?? Response.error();
  }
}

scope.addEventListener("install", (event) => event.waitUntil(keepRelease()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOtherReleases()));
scope.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
