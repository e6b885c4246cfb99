/** The two languages of a list's `filter`: regular expressions with `eq` and `ne`, and AIP-160 comparisons. */
import type { Json } from "../api/api";
import { type ApiError, badRequest } from "../api/errors";
import { isObject } from "../api/json";

type Test = (resource: Json) => boolean;

const PATTERN_TERM = /^([\w.]+)\s+(eq|ne)\s+(.*)$/s;
const TOKEN = /\s*(?:([()]|AND\b|OR\b|NOT\b)|([\w.]+)\s*(!=|<=|>=|[=<>:])\s*("[^"]*"|'[^']*'|[^\s()]+))\s*/gy;

const COMPARISONS: Record<string, (actual: string, wanted: string) => boolean> = {
  "=": matches,
  ":": matches,
  "<": (actual, wanted) => actual < wanted,
  ">": (actual, wanted) => actual > wanted,
  "<=": (actual, wanted) => actual <= wanted,
  ">=": (actual, wanted) => actual >= wanted,
};

export function parseFilter(filter: string): Test {
  const text = filter.trim();
  const malformed = badRequest(`Invalid value for field 'filter': '${filter}'. Invalid list filter expression.`);
  if (text === "") return () => true;
  return /^\(?[\w.]+\s+(eq|ne)\s/.test(text) ? parsePatterns(text, malformed) : parseComparisons(text, malformed);
}

function parsePatterns(text: string, malformed: ApiError): Test {
  const terms = text.startsWith("(") ? text.slice(1, -1).split(/\)\s*\((?=[\w.]+\s*(?:eq |ne |[=!<>]))/) : [text];
  const tests = terms.map((term): Test => {
    const [, field, operator, pattern = ""] = PATTERN_TERM.exec(term) ?? [];
    if (!field) throw malformed;
    try {
      const whole = new RegExp(`^(?:${unquoted(pattern)})$`, "s");
      return (resource) => valuesAt(resource, field).some((value) => whole.test(value)) === (operator === "eq");
    } catch {
      throw malformed;
    }
  });
  return (resource) => tests.every((test) => test(resource));
}

/** In AIP-160, OR binds tighter than AND, and terms side by side are joined by AND. */
function parseComparisons(text: string, malformed: ApiError): Test {
  const tokens = [...text.matchAll(TOKEN)];
  if (tokens.map(([whole]) => whole).join("") !== text) throw malformed;
  const take = (word: string): boolean => tokens[0]?.[1] === word && Boolean(tokens.shift());

  function all(): Test {
    const tests = [any()];
    while (take("AND") || (tokens.length > 0 && tokens[0]?.[1] !== ")")) tests.push(any());
    return (resource) => tests.every((test) => test(resource));
  }
  function any(): Test {
    const tests = [term()];
    while (take("OR")) tests.push(term());
    return (resource) => tests.some((test) => test(resource));
  }
  function term(): Test {
    if (take("NOT")) return not(term());
    if (take("(")) {
      const inner = all();
      if (!take(")")) throw malformed;
      return inner;
    }
    const [, , field, operator = "", wanted = ""] = tokens.shift() ?? [];
    if (!field) throw malformed;
    const compare = COMPARISONS[operator] ?? matches;
    const test: Test = (resource) => valuesAt(resource, field).some((actual) => compare(actual, unquoted(wanted)));
    return operator === "!=" ? not(test) : test;
  }

  const test = all();
  if (tokens.length > 0) throw malformed;
  return test;
}

function not(test: Test): Test {
  return (resource) => !test(resource);
}

function matches(actual: string, wanted: string): boolean {
  return wanted.endsWith("*") ? actual.startsWith(wanted.slice(0, -1)) : actual === wanted;
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/s, "$2");
}

function valuesAt(resource: Json, field: string): string[] {
  const step = (values: unknown[], key: string): unknown[] =>
    values.flatMap((value) => (isObject(value) ? (value[key] ?? []) : []));
  return field.split(".").reduce(step, [resource]).map(String);
}
