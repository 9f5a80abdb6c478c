// Checks of what one case shows.

import assert from "node:assert/strict";

import { card, ids, isInView, texts } from "./reading.js";

/**
 * The words that are marked as taken out, and as put in.
 * @type {(page: import("./reading.js").Page, id: string) => Promise<string[][]>}
 */
async function marks(page, id) {
  assert.equal(await card(page, id).count(), 1);
  return Promise.all(["del", "ins"].map((tag) => texts(card(page, id), tag)));
}

/** @type {import("./reading.js").Checks} */
export const checks = {
  async words(page) {
    assert.deepEqual(await marks(page, "short"), [["8080", "default"], ["9090", "design"]]);
    assert.deepEqual(await marks(page, "long-same"), [[], []]);
    assert.deepEqual(await marks(page, "long-edited"), [["8080"], ["80 or 443"]]);
    assert.deepEqual(await marks(page, "long-emptied"), [["The server listens on port 8080 unless the configuration file names another"], []]);
    assert.deepEqual(await marks(page, "astral"), [[], ["more"]]);
    assert.deepEqual(await marks(page, "unspaced"), [["北"], ["南"]]);
    assert.deepEqual(await marks(page, "long-late"), [[], []]);
    assert.deepEqual(await texts(card(page, "long-late"), "small"), [
      "The output changed after the first 80 characters, and the earlier one is not kept past them. With outputs: full the baseline keeps the rest.",
    ]);
    assert.deepEqual(await texts(card(page, "long-same"), "small, .unknown"), []);
  },

  // The same cases under `outputs: full`.
  async wholeOutputs(page) {
    assert.deepEqual(await marks(page, "long-late"), [["it"], ["that"]]);
    assert.deepEqual(await marks(page, "trails-off"), [["port"], ["host"]]);
    assert.deepEqual(await texts(page, ".cases small"), []);
    for (const isOpen of [false, true]) {
      assert.deepEqual(await marks(page, "essay"), [["w700", "w2900"], ["early", "late"]]);
      const now = await card(page, "essay").locator("dd.now").innerText();
      assert.match(now, /w699 early w701/);
      assert.equal(now.includes("w1500"), isOpen);
      await page.getByRole("button", { name: "essay" }).click();
    }
    const [[gone], [come]] = await marks(page, "rewritten");
    assert.ok(gone.startsWith("w0 w1 ") && come.startsWith("v0 v1 "));
  },

  async contexts(page) {
    const [passages, ranking] = [card(page, "passages"), card(page, "ranking")];
    assert.deepEqual(await texts(passages, "dd.contexts"), ["25 passages; the answer is in no. 3"]);
    await passages.getByRole("button", { name: "25 passages" }).click();
    assert.deepEqual(await texts(passages, "mark"), ["Port 8080"]);
    const third = passages.locator(".items > li").nth(2);
    assert.ok((await third.innerText()).length < 200);
    await third.locator("summary").click();
    assert.match(await third.innerText(), /filler0 .* Port 8080\. .*…\s+The report leaves out the last [\d,]+ characters\.$/);
    assert.equal(await passages.locator(".items > li").count(), 20);
    assert.match(await passages.innerText(), /The report leaves out the last 5 passages\./);

    assert.deepEqual(await texts(ranking, "dd.retrieved"), ["d1, d2, d3, d4, d5, d6, d7, d8, d9, d10"]);
    assert.deepEqual(await texts(ranking, "dd.retrieved mark"), ["d8"]);
    assert.match(await card(page, "deep").locator("dd.retrieved").innerText(), /d10 and 90 more$/);
    await page.getByRole("button", { name: "deep" }).click();
    assert.match(await card(page, "deep").locator("dd.retrieved").innerText(), /d20 and 80 more$/);
  },

  async wholeRanking(page) {
    assert.equal((await texts(page, "dd.retrieved"))[0], "d1, d2, d3, d4, d5, d6, d7, d8, d9, d10");
  },

  async cutRanking(page) {
    assert.equal((await texts(page, "dd.retrieved"))[0], "d1, d2, d3, d4, d5 (the first 5)");
  },

  // Only the negated half of `index` went wrong.
  async pairs(page) {
    await page.getByLabel("Metric").selectOption("negation_consistency");
    await page.getByRole("button", { name: "Worse 1" }).click();
    assert.deepEqual(await ids(page), ["index"]);
    const pair = card(page, "index");
    assert.deepEqual(await texts(pair, "dd.input"), ["Does search need an index?", "Does search work without an index?"]);
    assert.deepEqual(await marks(page, "index"), [["no"], ["yes"]]);
    assert.match((await texts(pair, "dd.why")).join(), /0.00 against its own answer and 1.00 against the other half's/);
  },

  // The second turn of `cancel` now cancels the wrong order in 6 of its 8 replies.
  async agent(page) {
    const turn = card(page, "cancel/2");
    assert.deepEqual(await texts(turn, "dd.earlier"), ["user: Cancel my order.\nassistant: Which one?"]);
    assert.deepEqual(await texts(turn, ".calls .expected code"), ['✕ cancel_order({"id": 4711})']);
    assert.deepEqual(await texts(turn, ".calls .called code"), ['find_order({"id":4711})', '✕ cancel_order({"id":4712})']);
    assert.deepEqual(await texts(turn, ".marks dd"), ["8 of 8 → 2 of 8", "8 of 8 → 2 of 8"]);
    assert.deepEqual(await texts(turn, ".checks .badge"), ["broke"]);
    assert.match(await turn.locator(".checks").innerText(), /contains: "?4711"? in 75% of the replies line 14\s+the output lacks 4711/);

    await turn.getByRole("button", { name: "8 replies, 2 distinct" }).click();
    assert.deepEqual(await texts(turn, ".checks .badge"), ["broke", "holds"]);
    const replies = await texts(turn, ".replies li");
    assert.equal(replies.length, 2);
    assert.match(replies[0], /^6×.*4712 is cancelled.*assertions 0.00/s);
    assert.match(replies[1], /^2×.*4711 is cancelled.*assertions 1.00/s);

    await turn.getByRole("link", { name: "turn 1" }).click();
    assert.ok(await isInView(page.locator(".open h4", { hasText: "cancel/1" })));
    assert.deepEqual(await texts(card(page, "cancel/1"), "dd.tool-calls, dd.replies"), ["none, as expected", "8 replies, all alike"]);
  },

  async wrongCalls(page) {
    /** @type {(id: string, side: string) => Promise<string[]>} */
    const marked = (id, side) => texts(card(page, id), `.${side} .call:has(code.failed) > span`);
    assert.deepEqual([await marked("alike", "expected"), await marked("alike", "called")], [["1."], ["1."]]);
    assert.deepEqual(await texts(card(page, "alike"), ".called mark"), ['"to":"cy"']);
    assert.deepEqual(await texts(card(page, "two"), ".called mark"), ['"a":0', '"c":0']);
    assert.deepEqual([await marked("third", "expected"), await marked("third", "called")], [[], ["3."]]);
    assert.deepEqual(await texts(card(page, "third"), "samp"), ["→ <b>shipped</b>", "→ error: denied"]);

    await card(page, "many").getByRole("button", { name: "Show all 25 calls, 25 of them wrong" }).first().click();
    assert.deepEqual([(await marked("many", "expected")).length, (await marked("many", "called")).length], [25, 25]);
  },

  // The branch bent `expected` to a wrong output.
  async edited(page) {
    await page.getByRole("button", { name: "Worse 1" }).click();
    assert.deepEqual(await texts(page, "dd.edited, .marks dd"), ["so it is compared as the base has it, which expects 8080", "1.00 → 0.00"]);
  },
};
