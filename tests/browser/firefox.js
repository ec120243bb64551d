// Firefox through geckodriver, since Playwright drives only its own build of it.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { onPath } from "./site.js";

export async function startFirefox() {
  const driver = spawn("geckodriver", ["--port", "0", "--websocket-port", "0"], { stdio: ["ignore", "pipe", "ignore"] });
  await once(driver, "spawn");
  const [address] = String(await once(driver.stdout, "data")).match(/127\.0\.0\.1:\d+/);
  driver.stdout.resume();
  let base = `http://${address}/session`;
  const send = async (path, body, method = "POST") => {
    const request = { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const { value } = await (await fetch(base + path, request)).json();
    if (value?.error) throw new Error(`Firefox: ${value.error}: ${value.message}`);
    return value;
  };
  const options = { binary: onPath("firefox-esr", "firefox"), args: ["-headless"], prefs: { "dom.maxHardwareConcurrency": 3 } };
  const alwaysMatch = { "moz:firefoxOptions": options, timeouts: { implicit: 60_000, script: 60_000 } };
  const session = await send("", { capabilities: { alwaysMatch } }).catch((error) => {
    driver.kill();
    throw error;
  });
  base += `/${session.sessionId}`;
  return {
    /** Always loads the page anew. */
    async goto(url) {
      await send("/url", { url: "about:blank" });
      await send("/url", { url });
    },
    evaluate: (work, argument) => send("/execute/sync", { script: `return (${work})(arguments[0])`, args: [argument ?? null] }),
    /** Gives files to the page's file input, or with `dropped` drops them on the page. */
    async give(files, { dropped = false } = {}) {
      await send("/element", { using: "css selector", value: "input[type=file]" });
      if (dropped) await this.evaluate(addDropper);
      const input = await send("/element", { using: "css selector", value: dropped ? "#dropper" : "input[type=file]" });
      await send(`/element/${Object.values(input)[0]}/value`, { text: files.join("\n") });
    },
    async close() {
      await send("", undefined, "DELETE").finally(() => driver.kill());
    },
  };
}

/** WebDriver cannot drag from the desktop, so an input of our own turns its files into a drop. */
function addDropper() {
  const input = Object.assign(document.createElement("input"), { type: "file", id: "dropper", multiple: true });
  input.onchange = () => {
    const dataTransfer = new DataTransfer();
    for (const file of input.files) dataTransfer.items.add(file);
    input.remove();
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  };
  document.body.append(input);
}
