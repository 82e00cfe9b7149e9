// Usage: node check.mjs LIST_TOOLS DIRECTORY...
//
// Loads every OpenAPI document under the directories. Ajv validates each tool's
// schemas, and json-schema-ref-parser follows their references. Fails on a
// crash, a refused document, an invalid schema, a definition over its budget,
// or when under 99.9% of the operations become tools.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { readFileSync, readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

import RefParser from "@apidevtools/json-schema-ref-parser";
import Ajv2020 from "ajv/dist/2020.js";
import YAML from "yaml";

const BUDGETS = [262144, 4000];
const LEAST_SHARE = 0.999;
// Compiling takes Ajv seconds for the largest schemas.
const LARGEST_COMPILED = 16384;
// Output schemas are most of the bytes, so the largest are judged only in the
// form that the smaller budget gives them.
const LARGEST_WITH_OUTPUT = 65536;
// With no resolver, a reference that leaves the schema is an error too.
const OWN_REFERENCES = { resolve: { file: false, http: false } };
const METHODS = "get put post delete options head patch trace query".split(" ");

const [listTools, ...directories] = process.argv.slice(2);
const options = { strict: false, logger: false, validateFormats: false };
const ajv = new Ajv2020(options);
const compiler = new Ajv2020({
  ...options,
  validateSchema: false,
  addUsedSchema: false,
  code: { optimize: false },
});

const totals = { documents: 0, operations: 0, tools: 0, schemas: 0, referring: 0, compiled: 0, shortened: 0 };
const leftOut = new Map();
const warned = new Map();
const failures = [];
const judged = new Set();

function countOperations(file) {
  const text = readFileSync(file, "utf8");
  const document = file.endsWith(".json") ? JSON.parse(text) : YAML.parse(text, { merge: true });
  if (!document?.openapi && !document?.swagger) {
    return undefined;
  }
  const follow = (ref) =>
    decodeURIComponent(ref)
      .split("/")
      .slice(1)
      .reduce((node, key) => node?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], document);

  return Object.entries(document.paths ?? {})
    .filter(([path]) => !path.startsWith("x-"))
    .map(([, item]) => ({ ...(item?.$ref && follow(item.$ref)), ...item }))
    .flatMap((item) => METHODS.filter((method) => method in item)).length;
}

// Calls `visit` for a schema and each one within it.
function walk(schema, visit) {
  if (typeof schema !== "object") {
    return;
  }
  visit(schema);
  for (const [keyword, value] of Object.entries(schema)) {
    if (/^(properties|patternProperties|dependentSchemas|\$defs|(one|any|all)Of|prefixItems)$/.test(keyword)) {
      Object.values(value).forEach((inner) => walk(inner, visit));
    } else if (/^(items|additionalProperties|propertyNames|contains|contentSchema|not|if|then|else)$/.test(keyword)) {
      walk(value, visit);
    }
  }
}

async function judgeSchema(schema, { compile, direct }) {
  const text = JSON.stringify(schema);
  const key = createHash("sha1").update(`${compile} ${direct} ${text}`).digest("binary");
  if (judged.has(key)) {
    return;
  }
  judged.add(key);
  totals.schemas++;
  ajv.validateSchema(schema, true);
  walk(schema, (inner) => {
    // The parser would pass over a reference to an anchor.
    if (inner.$ref && (direct || !inner.$ref.startsWith("#/$defs/"))) {
      throw new Error(`a reference outside $defs, or in a listing: ${inner.$ref}`);
    }
    if ([inner.type].flat().includes("array") && !inner.items) {
      throw new Error("an array without items");
    }
    for (const pattern of [inner.pattern ?? "", ...Object.keys(inner.patternProperties ?? {})]) {
      new RegExp(pattern, "u");
    }
  });
  if (compile && text.length <= LARGEST_COMPILED && (schema.$defs || totals.compiled < 2000)) {
    compiler.compile(schema);
    compiler.removeSchema(schema);
    totals.compiled++;
  }
  // Last, since it replaces each reference with its target.
  if (text.includes('"$ref"')) {
    totals.referring++;
    await RefParser.dereference(schema, OWN_REFERENCES);
  }
}

async function judgeTool({ definition, listed, bytes }, budget) {
  if (Math.max(...bytes) > budget) {
    throw new Error(`${bytes} bytes, over the budget`);
  }
  if (!/^[a-z0-9_]{1,64}$/.test(definition.name)) {
    throw new Error("an invalid name");
  }
  for (const { inputSchema: input } of [definition, listed]) {
    if (input.type !== "object" || !input.properties) {
      throw new Error("an input schema that is no object with properties");
    }
  }
  await judgeSchema(definition.inputSchema, { compile: true });
  await judgeSchema(listed.inputSchema, { direct: !listed.inputSchema.$schema });
  if (definition.outputSchema && bytes[0] <= LARGEST_WITH_OUTPUT) {
    await judgeSchema(definition.outputSchema, {});
  }
}

// A message without its places and quotations.
function noteCause(message) {
  const [, cause] = message.split(/: the (?:operation|path) is left out: /);
  const kind = (cause ?? message).replace(/, at .*|^\/.*?: /g, "").replace(/"[^"]*" (?=leads|is|names|cannot|has)/g, '"..." ');
  const counts = cause ? leftOut : warned;
  counts.set(kind, (counts.get(kind) ?? 0) + 1);
}

// Returns each tool's version, by name.
async function load(file, budget) {
  const child = spawn(listTools, [file, budget], { stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "close");
  const versions = new Map();

  for await (const line of createInterface({ input: child.stdout })) {
    const entry = JSON.parse(line);
    try {
      if (entry.error) {
        throw new Error(entry.error);
      }
      if (entry.definition) {
        versions.set(entry.definition.name, entry.definition.version);
        await judgeTool(entry, budget);
      }
    } catch (error) {
      failures.push(`${file} ${entry.definition?.name} (${budget}): ${error.message}`);
    }
    if (budget === BUDGETS[0]) {
      entry.warnings?.forEach(noteCause);
      totals.shortened += /\(The \w+ schema is (shortened|left out)/.test(entry.definition?.description);
    }
  }
  const [status, signal] = await ended;
  if (status !== 0) {
    failures.push(`${file}: list_tools ended with ${signal ?? status}`);
  }
  return versions;
}

async function checkDocument(file) {
  const operations = countOperations(file);
  if (operations === undefined) {
    return;
  }
  const [full, small] = [await load(file, BUDGETS[0]), await load(file, BUDGETS[1])];
  if (JSON.stringify([...full]) !== JSON.stringify([...small])) {
    failures.push(`${file}: names or versions depend on the budget`);
  }
  totals.documents++;
  totals.operations += operations;
  totals.tools += full.size;
}

function printCauses(title, counts) {
  console.log(`${title}: ${counts.size ? "" : "none"}`);
  for (const [cause, count] of [...counts].sort((a, b) => b[1] - a[1])) {
    console.log(`${String(count).padStart(8)}  ${cause}`);
  }
}

const files = directories.flatMap((directory) =>
  readdirSync(directory, { recursive: true })
    .filter((name) => /\.(json|ya?ml)$/.test(name))
    .sort()
    .map((name) => join(directory, name)),
);
await Promise.all(
  Array.from({ length: availableParallelism() }, async () => {
    while (files.length) {
      await checkDocument(files.shift());
    }
  }),
);

const share = totals.tools / totals.operations;
console.log(
  `${totals.documents} documents, ${totals.operations} operations, ` +
    `${totals.tools} tools (${(100 * share).toFixed(3)}%), ` +
    `${totals.shortened} shortened to fit ${BUDGETS[0]} bytes\n` +
    `${totals.schemas} distinct schemas validated, ${totals.compiled} compiled, ` +
    `${totals.referring} with references followed`,
);
printCauses("Operations left out", leftOut);
printCauses("Other warnings", warned);
if (!(share >= LEAST_SHARE && share <= 1)) {
  failures.unshift(`the share of operations that become tools is ${share}`);
}
failures.slice(0, 40).forEach((failure) => console.error(`FAILED ${failure}`));
console.log(`${failures.length} failures`);
process.exitCode = failures.length ? 1 : 0;
