import { globSync, readFileSync } from "node:fs";
import path from "node:path";
import { ROOT } from "../../simulator/plugins/toolchain";

export interface CodeBlock {
  readonly language: string;
  /** The line of the page that the code starts on. */
  readonly line: number;
  readonly code: string;
}

export interface Page {
  /** Relative to the checkout. */
  readonly file: string;
  readonly blocks: readonly CodeBlock[];
  readonly links: readonly string[];
  /** The fragments that GitHub makes of the headings. */
  readonly anchors: readonly string[];
}

const FENCE = /^ *(`{3,})(\w*).*\n([^]*?)^ *\1$/gm;

export function parsePage(file: string, text: string): Page {
  const blocks = [...text.matchAll(FENCE)].map(({ 2: language = "", 3: code = "", index }) => {
    return { language, code, line: text.slice(0, index).split("\n").length + 1 };
  });
  const prose = text.replace(FENCE, "");
  const links = [...prose.replace(/`[^`\n]*`/g, "").matchAll(/\]\(([^)\s]+)|^\[[^\]]+\]: +(\S+)/gm)];
  const headings = [...prose.matchAll(/^#+ (.*)/gm)].map(([, title = ""]) => title.toLowerCase());
  const slugs = headings.map((title) => title.replace(/[^\p{L}\p{N} _-]/gu, "").replaceAll(" ", "-"));
  const anchors = slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
  return { file, blocks, links: links.map(([, inline, reference]) => inline ?? reference ?? ""), anchors };
}

export function readPages(): Page[] {
  return globSync(["*.md", "docs/**/*.md", "examples/*.md", "examples/*/*.md"], { cwd: ROOT })
    .sort()
    .map((file) => parsePage(file, readFileSync(path.join(ROOT, file), "utf8")));
}
