import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { type HttpsMocks, type HttpsMocksOptions, type OwnMocks, setHttpsMocks } from "../../src/testing";

export interface DeclareOptions extends HttpsMocksOptions {
  /** Stack config, such as `{ "gcp:accessToken": "t" }`. Each run starts with no other. */
  config?: Record<string, string>;
  own?: OwnMocks;
}

/** Runs a program under fresh mocks. `result` is what it returned, and the rest is the handle. */
export async function declare<Result>(
  program: () => Result | Promise<Result>,
  { config = {}, own, ...options }: DeclareOptions = {},
): Promise<HttpsMocks & { result: Result }> {
  pulumi.runtime.setAllConfig(config);
  const mocks = setHttpsMocks({ gcpProject: config["gcp:project"], ...options }, own);
  return { ...mocks, result: await mocks.run(program) };
}

/** The message with which a program is refused, in a preview unless `preview: false`. A crash is no refusal. */
export async function refusalOf(program: () => unknown, options: DeclareOptions = {}): Promise<string> {
  try {
    await declare(program, { preview: true, ...options });
  } catch (error) {
    if (pulumi.RunError.isInstance(error)) return error.message;
    throw error;
  }
  return assert.fail("The program was not refused.");
}
