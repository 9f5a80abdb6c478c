// Usage: node checks.js CHECKS PAGE HOSTILE-TEXT-AS-JSON
// Opens a report in Chromium and runs each check on it afresh. Any request, dialog or error is a failure.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { checks as ofAgreement } from "./agreement.js";
import { checks as ofCase } from "./case.js";
import { checks as ofList } from "./list.js";
import { checks as ofMutants } from "./mutants.js";
import { checks as ofOverview } from "./overview.js";
import { share } from "./reading.js";

const [names, file] = process.argv.slice(2);
const checks = { ...ofAgreement, ...ofOverview, ...ofList, ...ofCase, ...ofMutants };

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
  for (const name of names.split(" ")) {
    await page.setViewportSize({ width: 1280, height: 720 });
    await share(page, address);
    await checks[name](page);
  }
  assert.deepEqual([...new Set(events)], [address]);
} finally {
  await browser.close();
}
