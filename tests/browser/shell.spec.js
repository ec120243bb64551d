import { expect, go, test, verdict } from "./fixtures.js";
import { setCores } from "./site.js";

test("Back and Forward move between pages", async ({ page }) => {
  const current = page.locator("nav [aria-current=page]");
  await go(page, "Vehicles");
  await expect(page).toHaveTitle("Vehicles · Lapwing");
  await page.goBack();
  await expect(current).toHaveText("Diagnose");
  await page.goForward();
  await page.reload();
  await expect(current).toHaveText("Vehicles");
});

test("the theme follows the system until one is chosen, and is then kept", async ({ page }) => {
  const root = page.locator("html");
  await page.emulateMedia({ colorScheme: "dark" });
  await expect(root).toHaveAttribute("data-theme", "dark");
  await page.getByRole("button", { name: "Switch to the light theme" }).click();
  await page.reload();
  await expect(root).toHaveAttribute("data-theme", "light");
});

test("a result survives a visit to another page", async ({ page }) => {
  await page.getByRole("button", { name: "Try a sample flight" }).click();
  await go(page, "Vehicles");
  await page.goBack();
  await expect(verdict(page)).toBeVisible();
});

test("after one visit it works with the server gone, and can be installed", async ({ page, site }) => {
  await page.evaluate(() => navigator.serviceWorker.ready);
  const session = await page.context().newCDPSession(page);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  expect(installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito")).toEqual([]);
  site.close();
  await page.reload();
  await page.getByRole("button", { name: "Try a sample flight" }).click();
  await expect(verdict(page)).toBeVisible();
});

test("the page's policy binds its workers", async ({ page, site }) => {
  // The same server under another name is another origin.
  const elsewhere = site.url.replace("127.0.0.1", "localhost");
  const worker = page.workers()[0] ?? (await page.waitForEvent("worker"));
  const reach = (url) => worker.evaluate((url) => fetch(url, { mode: "no-cors" }).then(() => true, () => false), url);
  page.removeAllListeners("console");
  expect([await reach(site.url), await reach(elsewhere)]).toEqual([true, false]);
});

test("a crashed worker gives a message, and the next one works", async ({ page }) => {
  await setCores(page, 1);
  await page.reload();
  const sample = page.getByRole("button", { name: "Try a sample flight" });
  await sample.click();
  await expect(verdict(page)).toBeVisible();
  await page.getByRole("button", { name: "Close" }).click();
  page.removeAllListeners("pageerror").removeAllListeners("console");
  for (const worker of page.workers()) {
    await worker.evaluate(() => void (onmessage = () => reportError(new RangeError("out of memory"))));
  }
  await sample.click();
  await expect(page.getByRole("alert")).toContainText(/stopped unexpectedly.*out of memory/);
  await sample.click();
  await expect(verdict(page)).toBeVisible();
});
