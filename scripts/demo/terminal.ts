import { styleText } from "node:util";

export function heading(title: string, ...lines: string[]): void {
  console.log(`\n${styleText(["bold", "cyan"], `━━ ${title} `.padEnd(80, "━"))}`);
  for (const line of lines) console.log(line);
}

export function showCommand(command: string): void {
  console.log(`\n${styleText("bold", `$ ${command}`)}`);
}

/** Shows something that the demo observed, and ends the demo if it is not what should be. */
export function observe(isRight: boolean, fact: string): void {
  console.log(`${isRight ? styleText("green", "✔") : styleText("red", "✘")} ${fact}`);
  if (!isRight) throw new Error("That is not what should happen.");
}
