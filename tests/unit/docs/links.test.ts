import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../../simulator/plugins/toolchain";
import { type Page, parsePage, readPages } from "../../support/markdown";

function brokenLinks(page: Page, pages: readonly Page[]): string[] {
  return page.links.filter((link) => {
    if (/^\w+:/.test(link)) return false;
    const [target, anchor] = link.split("#");
    const file = target ? path.join(path.dirname(page.file), target) : page.file;
    const linked = pages.find((other) => other.file === file);
    if (linked) return anchor !== undefined && !linked.anchors.includes(anchor);
    return file.startsWith("..") || !existsSync(path.join(ROOT, file));
  });
}

describe("the docs' links", () => {
  it("lead to files and headings that exist", () => {
    const pages = readPages();
    assert.ok(pages.some(({ links }) => links.length > 0));
    const broken = pages.flatMap((page) => brokenLinks(page, pages).map((link) => `${page.file}: ${link}`));
    assert.deepEqual(broken, []);
  });

  it("are checked by a test that notices a missing file or heading", () => {
    const text = "# A `b`, c\n[1](#a-b-c) [2](#d) [3](../LICENSE) [4](gone.md) [5](https://example.com) `[6](code)`";
    const page = parsePage("docs/page.md", text);
    assert.deepEqual(brokenLinks(page, [page]), ["#d", "gone.md"]);
  });
});
