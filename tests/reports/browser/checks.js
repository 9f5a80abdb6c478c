// Usage: node checks.js CHECK PAGE HOSTILE-TEXT-AS-JSON
// Opens a report in Chromium and runs one check. Any request, dialog or error fails it.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import axe from "axe-core";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const [name, file, hostileText] = process.argv.slice(2);

/** @type {(page: Page) => Promise<string[]>} */
const ids = (page) => page.locator(".cases h4").allTextContents();

/** @type {(page: Page) => Promise<string | null>} */
const status = (page) => page.getByRole("status").textContent();

/** @type {(...numbers: number[]) => string[]} */
const ports = (...numbers) => numbers.map((number) => `port-${String(number).padStart(5, "0")}`);

/** @type {Record<string, (page: Page) => Promise<void>>} */
const checks = {
  // Of 40 cases, the first 6 got worse. Even ones are tagged `web`, odd ones `mail`.
  async filters(page) {
    assert.equal(await status(page), "1–25 of 40");
    await page.getByRole("button", { name: "Next" }).click();
    assert.equal(await status(page), "26–40 of 40");
    await page.getByRole("button", { name: "Worse 6" }).press("Enter");
    assert.deepEqual(await ids(page), ports(0, 1, 2, 3, 4, 5));
    await page.getByLabel("Tag").selectOption("mail");
    assert.deepEqual(await ids(page), ports(1, 3, 5));
    await page.getByRole("searchbox").fill("LISTEN 10003");
    assert.deepEqual(await ids(page), ports(3));
    await page.getByLabel("Metric").selectOption("answer_in_context@1");
    assert.equal(await status(page), "No case matches.");
    await page.getByRole("button", { name: "All 1" }).click();
    assert.deepEqual(await ids(page), ports(3));
  },

  // `exact_match` went from 1 to 0.85, with a min of 0.9 and a margin of 0.05.
  async plots(page) {
    assert.equal(await page.locator("svg.interval").count(), 3);
    const row = page.locator(".scores tr", { hasText: "exact_match" });
    /** @type {(selector: string) => Promise<number[]>} */
    const boxes = (selector) =>
      row.locator(selector).evaluateAll((shapes) => shapes.map((shape) => shape.getBoundingClientRect()).map((box) => box.x + box.width / 2));
    const [[now], [min], [before]] = await Promise.all(["circle.now", ".interval .limit", "circle.before"].map(boxes));
    assert.ok(Math.abs((min - now) / (before - now) - 1 / 3) < 0.01);

    const [[zero], [margin], bars] = await Promise.all([".zero", ".distribution .limit", "rect.worse"].map(boxes));
    const heights = await row.locator("rect.worse").evaluateAll((all) => all.map((bar) => bar.getBoundingClientRect().height));
    const mode = bars[heights.indexOf(Math.max(...heights))];
    assert.ok(Math.abs((zero - mode) / (zero - margin) - 0.15 / 0.05) < 0.05);
  },

  async accessible(page) {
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
  },

  // Of 10,000 cases, the first 300 got worse.
  async large(page) {
    assert.equal(await status(page), "1–25 of 10,000");
    assert.ok((await page.locator("*").count()) < 2_000);
    await page.getByRole("searchbox").pressSequentially("port 19999");
    assert.deepEqual(await ids(page), ports(9_999));
    await page.getByRole("searchbox").clear();
    await page.getByRole("button", { name: "Worse 300" }).click();
    assert.equal(await status(page), "1–25 of 300");
  },

  async hostile(page) {
    const spelt = JSON.parse(hostileText).replace(/[\0\x1b\x9b\u202e]/g, (/** @type {string} */ found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
    const card = page.locator(".cases li").first();
    assert.equal(await card.locator("h4").textContent(), `${spelt}0`);
    for (const part of [".tag", "dd.input"]) assert.equal(await card.locator(part).textContent(), spelt);
    assert.ok((await card.locator("dd.now").textContent())?.startsWith(spelt));
    for (const part of ["dd.error", ".description", "pre", "h2", "nav"]) {
      assert.ok(await page.locator(part, { hasText: "<script>alert(1)<" }).count(), part);
    }
    assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [1, 0]);
    assert.equal(await page.locator("main > section").count(), 3);
  },

  async words(page) {
    /** @type {(id: string) => Promise<string[][]>} */
    const marks = async (id) => {
      const card = page.locator("li", { has: page.getByRole("heading", { name: id, exact: true }) });
      assert.equal(await card.count(), 1);
      return Promise.all(["del", "ins"].map((tag) => card.locator(tag).allTextContents()));
    };
    assert.deepEqual(await marks("short"), [["8080", "default"], ["9090", "design"]]);
    assert.deepEqual(await marks("long-same"), [[], []]);
    assert.deepEqual(await marks("long-edited"), [["8080"], ["80 or 443"]]);
    assert.deepEqual(await marks("long-emptied"), [["The server listens on port 8080 unless the configuration file names another"], []]);
    assert.deepEqual(await marks("astral"), [[], ["more"]]);
    assert.deepEqual(await marks("unspaced"), [["北"], ["南"]]);
  },
};

const executablePath = process.env.PATH?.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
assert.ok(executablePath, "chromium is not on PATH: run .ci/browser");
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"],
});
try {
  const page = await browser.newPage({ offline: true });
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  // What the page's policy blocks is reported on the console.
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(String(error)));
  page.on("dialog", (dialog) => dialog.dismiss().then(() => events.push("a dialog")));
  await page.goto(address);
  await checks[name](page);
  assert.deepEqual(events, [address]);
} finally {
  await browser.close();
}
