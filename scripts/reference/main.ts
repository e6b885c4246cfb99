// Writes docs/reference.md from the types and doc comments of the package's entry points.
import { writeFile } from "node:fs/promises";
import { generateReference, REFERENCE } from "./generate";

void generateReference().then((page) => writeFile(REFERENCE, page));
