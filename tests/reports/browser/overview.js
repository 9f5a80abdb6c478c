// Checks of the page as a whole.

import assert from "node:assert/strict";

import { assertAccessible, isInView, share, texts } from "./reading.js";

/** @type {import("./reading.js").Checks} */
export const checks = {
  // Only the last of seven metrics regressed, from 1 to 0.75, on 10 cases.
  async headline(page) {
    for (const [width, height] of [[1400, 800], [390, 660]]) {
      await page.setViewportSize({ width, height });
      assert.deepEqual(await texts(page, "h1"), ["answer_in_context@1 regressed by 0.250"]);
      assert.match(await page.locator(".lead").innerText(), /^From 1.000 to 0.750 in s\. 1 of 9 tests failed\./);
      const first = page.locator(".scores tbody tr").first();
      assert.match(await first.innerText(), /^answer_in_context@1/);
      for (const part of [page.locator("h1"), page.locator(".lead"), first.locator(".badge")]) assert.ok(await isInView(part));
    }
    assert.match(await page.title(), /answer_in_context@1 regressed by 0.250/);
    for (const link of ["See what got worse", "10 worse"]) {
      await page.getByRole("link", { name: link }).click();
      await page.getByRole("status").filter({ hasText: "1–10 of 10" }).waitFor();
      assert.ok(await isInView(page.locator(".cases h4").first()), link);
    }
  },

  // One suite regressed, which fails a `must_pass` case, and another did not load.
  async causes(page) {
    await page.locator(".causes").getByRole("link", { name: /^broken.*regresion/ }).click();
    await page.locator("summary:focus", { hasText: "broken::load" }).waitFor();
    await page.locator("summary", { hasText: "s::case::port-00000" }).click();
    await share(page);
    assert.ok(await isInView(page.locator("details[open] > summary", { hasText: "s::case::port-00000" })));
    await page.getByRole("link", { name: "See this case" }).click();
    assert.ok(await isInView(page.locator(".case.open h4", { hasText: "port-00000" })));
    await page.getByRole("navigation").getByRole("link", { name: "good" }).click();
    assert.ok(await isInView(page.getByRole("heading", { name: "good" })));
  },

  // An approval lets `d`, the fourth suite, go from 1 to 0.5, and `close` is inconclusive under `warn`.
  async waived(page) {
    await page.setViewportSize({ width: 390, height: 660 });
    assert.match(await page.locator("h1").innerText(), /^\d+ tests passed, but an approval waived the gate of 1 suite, and 1 metric was inconclusive$/);
    assert.equal(await page.locator("h1").getByRole("img").getAttribute("aria-label"), "doubtful");
    assert.deepEqual(await texts(page, "nav a:has(.doubtful)"), ["d", "close"]);
    assert.equal(await page.locator("section").first().locator(".mark.passed").count(), 0);
    assert.ok(await isInView(page.locator(".alerts li", { hasText: "exact_match went from 1.000 to 0.500" })));
  },

  async look(page) {
    assert.deepEqual(await texts(page, "h1"), ["1 test passed, but a look is no gate"]);
    assert.equal(await page.locator("header .passed").count(), 0);
  },

  // The branch reworded the system prompt, and recorded nothing.
  async miss(page) {
    await page.locator(".causes").getByRole("link", { name: /3 cases sent a request that the cassette does not have/ }).click();
    const why = page.locator("details[open] pre", { hasText: "cassette does not have" });
    assert.match(await why.innerText(), /changed in .*\s+recorded +Be brief\.\s+now +Be very brief\.[^]*record it, which makes about \d+ calls/);
    assert.ok(await isInView(why));
  },

  // Four entries give one text of 3,500 characters, but for a word in its middle and one at its end.
  async longMatrix(page) {
    const outputs = await page.locator(".differing td p").all();
    assert.deepEqual(await Promise.all(outputs.map((output) => texts(output, "ins"))), [["8080"], ["80", "on"], ["80", "off"], ["443"]]);
    assert.match(await outputs[2].innerText(), /^….{20,300} port 80 .{20,300}….{20,300} is off$/);
    for (const width of [360, 700]) {
      await page.setViewportSize({ width, height: 5_000 });
      assert.deepEqual(await texts(page, ".matrix tr:has-text('contains') .entry"), ["model-a", "model-b", "model-c", "model-d"]);
      for (const cell of await page.locator(".matrix td").all()) assert.ok(await isInView(cell), `at ${width}`);
    }
  },

  async widths(page) {
    for (const width of [390, 700, 820, 1000, 1024, 1400]) {
      await page.setViewportSize({ width, height: 3_000 });
      const verdicts = await page.locator(".scores .badge").all();
      assert.equal(verdicts.length, 7);
      for (const verdict of verdicts) assert.ok(await isInView(verdict), `at ${width}`);
      const overflow = await page.locator("html, .card").evaluateAll((all) => all.map((it) => it.scrollWidth - it.clientWidth));
      assert.equal(Math.max(...overflow), 0, `at ${width}`);
    }
  },

  // The entry `b` calls a tool that `a` does not, and is wrong.
  async matrix(page) {
    await page.getByRole("navigation").getByRole("link", { name: "s, side by side" }).click();
    assert.ok(await isInView(page.locator(".matrix").first()));
    assert.deepEqual(await texts(page, ".differing td p"), ["8080", 'guess({"port":80})\n80']);
    await page.getByRole("link", { name: "Open in b" }).click();
    const opened = page.locator("section", { has: page.getByRole("heading", { name: "s@b" }) }).locator(".case.open");
    assert.ok(await isInView(opened.locator("h4")));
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
    for (const toggle of (await page.locator(".toggle").all()).slice(0, 3)) await toggle.click();
    await assertAccessible(page);
  },

  async hostile(page) {
    const spelt = JSON.parse(process.argv[4]).replace(/[\0\x1b\x9b\u202e]/g, (/** @type {string} */ found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
    await page.locator(".toggle").first().click();
    await share(page);
    const opened = page.locator(".case.open");
    assert.equal(await opened.locator("h4").textContent(), `${spelt}0`);
    for (const part of [".tag", "dd.input", "dd.contexts li code"]) assert.equal(await opened.locator(part).textContent(), spelt);
    assert.ok((await opened.locator("dd.output").textContent())?.startsWith(spelt));
    for (const part of ["dd.error", ".description", "pre", "h2", "nav", ".causes", ".contexts li div"]) {
      assert.ok(await page.locator(part, { hasText: "<script>alert(1)<" }).count(), part);
    }
    assert.deepEqual([await page.locator("script").count(), await page.locator("img").count()], [1, 0]);
    assert.equal(await page.locator("main > section").count(), 3);
  },
};
