// Checks of the rows on which a metric and the labels differ.

import assert from "node:assert/strict";

import { texts } from "./reading.js";

/** @type {import("./reading.js").Checks} */
export const checks = {
  // Of five labels, the judge fails one yes and passes one no.
  async disagreements(page) {
    const summary = page.locator("summary", { hasText: "differs from 2 of 5 labels" });
    assert.match(await summary.innerText(), /^judge .* passes 1 that people fail, and fails 1 that they pass/);
    assert.deepEqual(await texts(page, ".disagreements .badge"), []);
    await summary.click();
    assert.deepEqual(await texts(page, ".disagreements .badge"), ["labelled yes, scored 0.00", "labelled no, scored 1.00"]);
    const first = page.locator(".disagreements > li").first();
    assert.deepEqual(await texts(first, "dt"), ["input", "expected", "output", "why"]);
    const [, , output, reason] = await texts(first, "dd");
    assert.match(output, /^<img src=x onerror=alert\(1\)> word0 .* word199$/);
    assert.equal(reason, "1 of 5: I looked for <b>Oslo</b>");
    assert.equal(await page.locator(".disagreements img").count(), 0);
    await page.getByText("True positive rate 50% (9.4% to 90.5%)").waitFor();
  },
};
