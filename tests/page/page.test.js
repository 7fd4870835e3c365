// Opens the pages of `explain` in Chromium, offline. PRODUCT is the binary, and screenshots go to SCREENSHOTS if it is set.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

const product = resolve(process.env.PRODUCT ?? "../../target/debug/monster-sudoku");
const inkala = resolve("../../datasets/inkala.txt");
const folder = mkdtempSync(join(tmpdir(), "page-"));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const [desktop, phone] = [{ width: 1200, height: 780 }, { width: 360, height: 740 }];

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** @param {string[]} words */
function run(words, status = 0) {
  const result = spawnSync(product, words, { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.equal(result.status, status, result.stderr);
  return result.stdout;
}

/** Any error, dialogue or request fails the test. @param {string} name @param {(page: Page) => Promise<void>} use */
async function visit(name, use, viewport = desktop) {
  const [file, hash = ""] = name.split("#");
  const page = await browser.newPage({ viewport, offline: true });
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("dialog", (dialog) => (faults.push(dialog.message()), dialog.dismiss()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(request.url()));
  await page.goto(`${pathToFileURL(join(folder, file))}#${hash}`);
  await use(page);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "the page is too wide");
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${file}-${viewport.width}.png`) });
  assert.deepEqual(faults, []);
  await page.close();
}

/** The share of the map that is neither white, grey nor a line. @param {Page} page */
const coloured = (page) =>
  page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const canvas = document.querySelector("canvas");
    const pixels = canvas?.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
    let count = 0;
    for (let at = 0; at < pixels.length; at += 4) count += Number(pixels[at] !== pixels[at + 2] && pixels[at + 2] >= 60);
    return count / (pixels.length / 4);
  });

test("buttons, keys and the list move through the steps, to the solution", async () => {
  run(["explain", inkala, "-o", "inkala.html"]);
  /** @type {{technique: string, removed: unknown[], links?: {from: unknown[]}[]}[]} */
  const steps = JSON.parse(run(["explain", inkala, "--to", "json"])).steps;
  const chain = steps.findIndex((step) => step.technique === "forcing chain");
  for (const viewport of [desktop, phone]) {
    await visit("inkala.html", async (page) => {
      const count = (/** @type {string} */ selector) => page.locator(selector).count();
      const isAt = async (/** @type {number} */ step) => assert.match(await page.innerText("#heading"), new RegExp(`^Step ${step} of`));
      assert.deepEqual([await count(".given"), await count(".placed"), await count("#steps button")], [23, 1, steps.length + 1]);
      await page.click("#next");
      await page.keyboard.press("ArrowRight");
      await isAt(3);
      await page.click("#previous");
      await isAt(2);
      await page.keyboard.press("End");
      const cells = (await page.locator(".given, .solved").allTextContents()).join("");
      assert.deepEqual([cells, await count(".candidate")], [run(["solve", inkala]).trim(), 0]);
      await page.locator("#steps button").nth(chain).click();
      await isAt(chain + 1);
      assert.deepEqual([await count(".arrow"), await count(".removed")], [steps[chain].links?.length, 1]);
      await page.locator("#links button").nth(1).click();
      assert.equal(await count(".arrow:not(.faint)"), 1);
      await page.locator("#links button").first().click();
      await page.evaluate(() => scrollTo(0, 0));
    }, viewport);
  }
});

test("other rules and sizes are drawn", async () => {
  for (const [name, ...flags] of [["x", "--box", "3", "--rules", "x,windoku"], ["6", "--box", "2x3"], ["36", "--box", "6"]]) {
    run(["generate", ...flags, "--seed", "1", "-o", `${name}.csv`]);
    run(["explain", `${name}.csv`, "-o", `${name}.html`]);
    await visit(`${name}.html#3`, async (page) => {
      assert.equal(await page.locator(".solved").count(), 2);
      assert.equal((await page.locator(".extra").count()) > 0, name === "x");
    });
  }
});

test("a name stays text, and a refusal is shown", async () => {
  const name = `</script><!--<script><img src=x onerror="alert(1)"> & "é" \${1}`;
  writeFileSync(join(folder, "named.txt"), `${readFileSync(inkala, "utf8").trim()} # ${name}\n`);
  run(["explain", "named.txt", "--steps", "2", "-o", "named.html"]);
  await visit("named.html", async (page) => assert.deepEqual([await page.textContent("h1"), await page.title()], [name, name]), phone);
  writeFileSync(join(folder, "clash.txt"), "11".padEnd(81, "."));
  run(["explain", "clash.txt", "-o", "clash.html"], 1);
  await visit("clash.html", async (page) => assert.match(await page.innerText("#ending"), /^invalid: r1c1/));
});

test("a large grid is a map that fills and zooms", async () => {
  const box = Number(process.env.BOX ?? 20);
  run(["generate", "--box", `${box}`, "--blanks", "0.1", "--seed", "1", "-o", "large.npy"]);
  run(["explain", "large.npy", "-o", "large.html"]);
  const bytes = statSync(join(folder, "large.html")).size;
  for (const viewport of [desktop, phone]) {
    const started = performance.now();
    await visit("large.html", async (page) => {
      const full = await coloured(page);
      console.log(`box ${box}: ${bytes} bytes, drawn in ${Math.round(performance.now() - started)} ms`);
      await page.keyboard.press("Home");
      const empty = await coloured(page);
      await page.locator("#slider").fill(`${Math.round(box ** 4 / 20)}`);
      const half = await coloured(page);
      assert.ok(Math.abs(full - 0.1) < 0.02 && Math.abs(half - 0.05) < 0.02 && empty === 0, `${[full, half, empty]}`);
      for (let zooms = 0; zooms < (viewport === phone ? 12 : 2); zooms++) await page.click("#in");
      await coloured(page);
      const [, first, last] = (await page.innerText("#key")).match(/^Rows (\d+) to (\d+)/) ?? [];
      assert.equal(Number(last) - Number(first) + 1, viewport === phone ? 8 : (box * box) / 4);
    }, viewport);
  }
});
