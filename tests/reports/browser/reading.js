// Reading a report as its checks do.

import assert from "node:assert/strict";

import axe from "axe-core";

/**
 * @typedef {import("playwright-core").Page} Page
 * @typedef {import("playwright-core").Locator} Locator
 * @typedef {Record<string, (page: Page) => Promise<void>>} Checks
 */

/** @type {(page: Page) => Promise<string[]>} */
export const ids = (page) => page.locator(".cases h4").allTextContents();

/** @type {(page: Page) => Promise<string | null>} */
export const status = (page) => page.getByRole("status").textContent();

/** @type {(...numbers: number[]) => string[]} */
export const ports = (...numbers) => numbers.map((number) => `port-${String(number).padStart(5, "0")}`);

/** @type {(page: Page, id: string) => Locator} */
export const card = (page, id) => page.locator(".case", { has: page.getByRole("button", { name: id, exact: true }) });

/**
 * What a reader sees of each match.
 * @type {(within: Locator | Page, selector: string) => Promise<string[]>}
 */
export const texts = (within, selector) => within.locator(selector).filter({ visible: true }).allInnerTexts();

/**
 * Whether all of it is in the window.
 * @type {(part: Locator) => Promise<boolean>}
 */
export const isInView = (part) =>
  part.evaluate((found) => {
    const { top, left, bottom, right, width } = found.getBoundingClientRect();
    return width > 0 && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
  });

/**
 * Opens the page's address afresh, as someone does who is sent it.
 * @type {(page: Page, address?: string) => Promise<void>}
 */
export async function share(page, address) {
  const sent = address ?? (await page.evaluate(() => location.href));
  await page.goto("about:blank");
  await page.goto(sent);
}

/**
 * With every fold open, in both colour schemes and on a phone.
 * @type {(page: Page) => Promise<void>}
 */
export async function assertAccessible(page) {
  await page.locator("details").evaluateAll((all) => all.forEach((fold) => fold.setAttribute("open", "")));
  await page.evaluate(axe.source);
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    await page.emulateMedia({ colorScheme });
    /** @type {import("axe-core").AxeResults} */
    const { violations, passes } = await page.evaluate("axe.run({preload: false})");
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`), []);
    assert.ok(passes.some(({ id }) => id === "color-contrast"));
  }
  await page.setViewportSize({ width: 375, height: 700 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
}
