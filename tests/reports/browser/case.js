// Checks of what one case shows.

import assert from "node:assert/strict";

import { card, ids, isInView, share, texts } from "./reading.js";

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

  // Every hundredth of the 3,000 words of `scattered` changed, which makes 29.
  async laterChanges(page) {
    const now = card(page, "scattered").locator("dd.now");
    const shown = await now.locator("ins").count();
    assert.match(await now.getByRole("button").innerText(), new RegExp(`, with ${29 - shown} more changes$`));
    assert.doesNotMatch(await card(page, "essay").innerText(), /more change/);
  },

  // `recall@3` is still 1 on `held`, and still 0 on `nowhere`, where `answer_in_context@3` fell.
  async reasons(page) {
    const named = async (/** @type {string} */ id, /** @type {string} */ row) => (await texts(card(page, id), `dd.${row} .faint`)).join("").trim();
    assert.deepEqual([await named("held", "why"), await named("nowhere", "why"), await named("held", "notes")], ["", "answer_in_context@3:", ""]);
    await page.getByRole("button", { name: "held", exact: true }).click();
    assert.deepEqual([await named("held", "why"), await named("held", "notes")], ["", "recall@3:"]);
    await page.getByLabel("Metric").selectOption("recall@3");
    assert.deepEqual([await named("held", "why"), await named("nowhere", "why")], ["", "recall@3:"]);
  },

  async knownFailure(page) {
    assert.deepEqual(await texts(card(page, "peru"), ".badge, dd.known, dd.output"), ["known failure", "no page on Peru", "Cusco"]);
    assert.deepEqual(await texts(page, ".remark"), ["peru is a known failure: no page on Peru"]);
  },

  async whereabouts(page) {
    const said = await Promise.all(["held", "nowhere", "cut", "deep", "none"].map((id) => card(page, id).locator("dd.contexts").innerText()));
    assert.deepEqual(said, [
      "2 passages; the answer is in no. 2",
      "1 passage; no passage holds the answer word for word",
      "1 passage; the answer is in no. 1, past what the report keeps",
      "25 passages; the answer is in no. 25, past what the report keeps",
      "none were retrieved",
    ]);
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

  async pairOnce(page) {
    const listed = () => page.locator("dd.input", { hasText: "without an index" }).count();
    assert.equal(await listed(), 1);
    await page.getByRole("button", { name: "Worse 1" }).click();
    assert.equal(await listed(), 1);
    const half = await card(page, "index").locator("h5").innerText();
    await share(page, `${page.url()}&case=${encodeURIComponent(half)}`);
    assert.deepEqual([await texts(page, ".open h5"), await texts(page, ".notice")], [[half], []]);
  },

  // The same conversation as in `agent`.
  async back(page) {
    await page.setViewportSize({ width: 390, height: 500 });
    await page.getByRole("button", { name: "Worse 1" }).click();
    const link = card(page, "cancel/2").getByRole("link", { name: "turn 1" });
    await link.evaluate((found) => found.scrollIntoView({ block: "center" }));
    const place = await link.boundingBox();
    await link.click();
    await page.locator(".open h4", { hasText: "cancel/1" }).waitFor();
    await page.goBack();
    await page.locator(".toggle:focus", { hasText: "cancel/2" }).waitFor();
    assert.deepEqual([await ids(page), await link.boundingBox()], [["cancel/2"], place]);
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
