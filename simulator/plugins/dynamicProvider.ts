// Stands in for the `pulumi-resource-pulumi-nodejs` script: it runs the dynamic provider of the program's own SDK.
import { createRequire } from "node:module";
import path from "node:path";

const load = createRequire(path.resolve("index.js"));
const script = load.resolve("@pulumi/pulumi/cmd/dynamic-provider");
process.argv[1] = script;
load(script);
