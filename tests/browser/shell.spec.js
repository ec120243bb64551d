import { expect, test } from "./fixtures.js";

test("Back and Forward move between pages", async ({ page }) => {
  const current = page.locator("nav [aria-current=page]");
  await page.getByRole("link", { name: "Vehicles" }).first().click();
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
