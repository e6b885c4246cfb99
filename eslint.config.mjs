import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** Keeps imports one-way: `files` may not import anything that matches one of `patterns`. */
const forbid = (files, ...patterns) => ({ files, rules: { "no-restricted-imports": ["error", { patterns }] } });
const simulator = { regex: "(^|/)simulator(/|$)", message: "The product never imports the simulator." };
const program = { regex: "^(\\.\\./)+src(/|$)", message: "Imports go from src to provider, never back." };
const pulumi = { regex: "^@pulumi/|/engine/", message: "Only provider/engine knows about Pulumi." };
const product = {
  regex: "^(\\.\\./)+(src|provider)(/|$)|^pulumi-gcp-https",
  message: "The simulator follows Google, so it imports nothing from the product.",
};

export default defineConfig(
  globalIgnores(["dist", ".toolchain"]),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["**/*.ts"],
    extends: [ts.configs.strict],
    rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  {
    files: ["{src,provider,simulator,scripts}/**/*.ts"],
    rules: { "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }] },
  },
  {
    files: ["tests/**", "examples/**/*.test.*"],
    languageOptions: { globals: globals.mocha },
    rules: { "@typescript-eslint/no-non-null-assertion": "off" },
  },
  forbid(["src/**"], simulator),
  forbid(["provider/**"], simulator, program, pulumi),
  forbid(["provider/engine/**", "provider/index.ts"], simulator, program),
  forbid(["simulator/**"], product),
);
