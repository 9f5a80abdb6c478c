// Checks of the list of cases: finding, ordering, paging and sharing.

import assert from "node:assert/strict";

import { card, ids, isInView, ports, share, status, texts } from "./reading.js";

/** @type {import("./reading.js").Checks} */
export const checks = {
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

  // The same 40 cases.
  async address(page) {
    const bare = page.url();
    await page.getByRole("button", { name: "Next" }).click();
    await share(page);
    assert.equal(await status(page), "26–40 of 40");

    await page.getByRole("button", { name: "Worse 6" }).click();
    await page.getByLabel("Metric").selectOption("token_f1");
    await page.getByLabel("Tag").selectOption("mail");
    await page.getByRole("searchbox").fill("listen on?");
    await page.waitForURL(/search=listen/);
    await share(page);
    assert.deepEqual(await ids(page), ports(1, 3, 5));
    assert.deepEqual(await texts(page, "[aria-pressed=true]"), ["Worse 3"]);
    const controls = [page.getByLabel("Metric"), page.getByLabel("Tag"), page.getByRole("searchbox")];
    assert.deepEqual(await Promise.all(controls.map((control) => control.inputValue())), ["token_f1", "mail", "listen on?"]);
    assert.ok(await isInView(page.getByRole("searchbox")));

    await page.getByRole("button", { name: "port-00005" }).click();
    await share(page);
    assert.deepEqual([await ids(page), await texts(page, ".open h4")], [ports(1, 3, 5), ports(5)]);
    assert.ok(await isInView(card(page, "port-00005")));

    await share(page, `${bare}#suite=s&case=port-00033`);
    assert.equal(await status(page), "26–40 of 40");
    assert.ok(await isInView(page.locator(".open h4", { hasText: "port-00033" })));

    await share(page, `${bare}#suite=s&show=constructor&metric=gone&case=%3Cb%3E%&page=99`);
    assert.deepEqual(await texts(page, ".notice"), ["This list has no metric “gone” and no case “<b>%”."]);
    assert.equal(await status(page), "26–40 of 40");
  },

  // The same 40 cases, of which `port-00033` did not get worse.
  async hiddenCase(page) {
    await share(page, `${page.url()}#suite=s&show=worse&tag=web&case=port-00033`);
    assert.ok(await isInView(page.locator(".open h4", { hasText: "port-00033" })));
    assert.deepEqual(await texts(page, ".notice"), ["In this run the link's filters would hide “port-00033”, so they are cleared."]);
    assert.ok(await isInView(page.locator(".notice")));
    assert.deepEqual(await texts(page, "[aria-pressed=true]"), ["All 40"]);
  },

  // The browser refuses every change of address, as Safari does past its limit.
  async typing(page) {
    const refusals = await page.evaluateHandle(() => {
      /** @type {string[]} */
      const addresses = [];
      history.replaceState = (_state, _title, address) => {
        addresses.push(String(address));
        throw new DOMException("too often", "SecurityError");
      };
      return addresses;
    });
    // All keys come in one task, so a slow machine cannot put a pause between two of them.
    await page.getByRole("searchbox").evaluate((/** @type {HTMLInputElement} */ box) => {
      for (const key of "listen 10003") {
        box.value += key;
        box.dispatchEvent(new Event("input"));
      }
    });
    assert.deepEqual(await ids(page), ports(3));
    await page.waitForFunction((addresses) => addresses.length > 0, refusals);
    assert.deepEqual(await refusals.jsonValue(), ["#suite=s&search=listen+10003"]);
    await page.getByRole("searchbox").fill("10004");
    await page.getByRole("button", { name: "Worse 1" }).click();
    assert.deepEqual(await ids(page), ports(4));
  },

  // By all metrics `both` fell furthest, and by `token_f1` alone `most`. `low` did not change.
  async order(page) {
    assert.deepEqual(await ids(page), ["both", "most", "little", "low", "right"]);
    await page.getByLabel("Metric").selectOption("token_f1");
    assert.deepEqual(await ids(page), ["most", "little", "both", "low", "right"]);
    assert.equal(await status(page), "1–5 of 5, the largest drop in token_f1 first");
  },

  // 40 cases with long texts and ten long passages.
  async keyboard(page) {
    const heights = () => page.locator(".case").evaluateAll((all) => all.map((it) => it.clientHeight));
    assert.ok(Math.max(...(await heights())) < 400);
    for (const [button, first] of [["Next", "long-25"], ["Previous", "long-00"]]) {
      await page.getByRole("button", { name: button }).press("Enter");
      assert.deepEqual(await texts(page, ":focus"), [first]);
      assert.ok(await isInView(page.locator(":focus")));
    }
    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    assert.deepEqual(await texts(page, ".open :focus"), ["long-01"]);
    assert.match(await card(page, "long-01").locator("dd.input").innerText(), /question399$/);
    await page.keyboard.press("Space");
    assert.ok(Math.max(...(await heights())) < 400);
    await card(page, "long-00").getByRole("button", { name: /^Show all [\d,]+ characters$/ }).first().click();
    assert.deepEqual(await texts(page, ".open h4"), ["long-00"]);

    await page.setViewportSize({ width: 390, height: 660 });
    await share(page, page.url().split("#")[0]);
    assert.ok(Math.max(...(await heights())) < 660);
  },

  // Of 10,000 cases, the first 300 got worse.
  async large(page) {
    assert.equal(await status(page), "1–25 of 10,000");
    assert.ok((await page.locator("*").count()) < 2_000);
    await page.getByRole("searchbox").pressSequentially("port 19999");
    assert.deepEqual(await ids(page), ports(9_999));
    assert.deepEqual(await texts(page, "dd.contexts"), ["1 passage; the answer is in no. 1"]);
    await page.getByRole("searchbox").clear();
    await page.getByRole("button", { name: "Worse 300" }).click();
    assert.equal(await status(page), "1–25 of 300");
  },
};
