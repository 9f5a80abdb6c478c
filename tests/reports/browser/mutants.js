// Checks of the page of a run of mutants.

import assert from "node:assert/strict";

import { assertAccessible, texts } from "./reading.js";

/** @type {import("./reading.js").Checks} */
export const checks = {
  // One case, whose id and reply are hostile, catches `empty` and misses `number`.
  async mutants(page) {
    assert.match(await page.locator(".causes").innerText(), /1 of 2 mutants got through/);
    const rows = await texts(page, ".shares tbody tr");
    assert.deepEqual(rows.map((row) => row.split(/\s+/).join(" ")), ["number 0 1 0%", "empty 1 0 100%", "assertions 1 1 50%"]);
    assert.match(await page.locator(".mutants h4").innerText(), /<script>alert\(1\)<\/script>/);
    assert.deepEqual(await texts(page, ".mutant > p"), ["missed number"]);
    assert.deepEqual(await texts(page, ".mutant del"), ["14"]);
    assert.match(await page.locator(".mutant ins").innerText(), /^\d+$/);
    assert.match(await page.locator(".mutant dd").first().innerText(), /<img src=x>/);
    // One click selects what is to be pasted.
    await page.locator(".mutant code").click();
    assert.equal(await page.evaluate(() => String(getSelection())), "- contains: 14 days");
    await assertAccessible(page);
  },
};
