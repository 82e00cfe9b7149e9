// Usage: node check.mjs LIST_TOOLS DIRECTORY...
//
// Loads every OpenAPI document under the directories. Ajv validates each tool's
// schemas, and json-schema-ref-parser follows their references. Each entry of a
// direct listing is held to the rules of clients, and each tool gets one call
// made of its operation's own examples. Fails on a crash, a refused document, an
// invalid schema, a definition over its budget, a broken rule or a valid call
// whose arguments are refused; and when under 99.9% of the operations become
// tools, or under 99% of the calls are accepted.
//
// SAMPLE=N in the environment takes every Nth document, and VERBOSE=1 prints
// each refusal.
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

import { checkForClients, walk } from "./clients.mjs";
import { exampleCall, follow, lookUp } from "./examples.mjs";

const BUDGETS = [262144, 4000];
const LEAST_SHARE = 0.999;
const LEAST_ACCEPTED = 0.99;
// These say that the arguments do not fit the schema. Others are about what a
// path, header or cookie can carry.
const SCHEMA_ERRORS = /^(missing_argument|invalid_value|invalid_type|unknown_argument)$/;
// The module leaves these to the backend.
const UNCHECKED_KEYWORDS = /^(pattern|m(in|ax)\w+|exclusive\w+|multipleOf|uniqueItems)$/;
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
  allErrors: true,
  validateSchema: false,
  addUsedSchema: false,
  code: { optimize: false },
});

const totals = { documents: 0, operations: 0, tools: 0, schemas: 0, referring: 0, compiled: 0, shortened: 0 };
const calls = { made: 0, withExamples: 0, trimmed: 0, accepted: 0 };
const refused = new Map();
const leftOut = new Map();
const warned = new Map();
const failures = [];
const judged = new Set();

function countOperations(document) {
  return Object.entries({ ...document.paths, ...document["x-ms-paths"] })
    .filter(([path]) => !path.startsWith("x-"))
    .map(([, item]) => ({ ...follow(document, item), ...item }))
    .flatMap((item) => METHODS.filter((method) => method in item)).length;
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
  if (direct) {
    checkForClients(schema);
  }
  walk(schema, (inner) => {
    // The parser would pass over a reference to an anchor.
    if (inner.$ref && !inner.$ref.startsWith("#/$defs/")) {
      throw new Error(`a reference outside $defs: ${inner.$ref}`);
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
  if (!/^[a-z0-9_]{1,64}$/.test(definition.name) || !/^[a-z0-9_]{1,48}$/.test(listed.name)) {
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

function count(counts, key) {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

// A message without its places and quotations.
function noteCause(message) {
  const [, cause] = message.split(/: the (?:operation|path) is left out: /);
  const kind = (cause ?? message).replace(/, at .*|^\S+\.(json|ya?ml)(#.*?)?: /g, "").replace(/"[^"]*" (?=leads|is|names|cannot|has)/g, '"..." ');
  count(cause ? leftOut : warned, kind.replace(/(the tool name) .*/, "$1 is also that of another operation"));
}

function fitsSchema(values, schema) {
  const validate = compiler.compile(schema);
  compiler.removeSchema(schema);
  return validate(values) || validate.errors.every(({ keyword }) => UNCHECKED_KEYWORDS.test(keyword));
}

// The schema says only in words what an optional body needs once it is given.
function lacksBodyField(values, { fields }) {
  const isGiven = ({ name }) => Object.hasOwn(values, name);
  return fields.some(isGiven) && fields.some((field) => field.neededInBody && !isGiven(field));
}

// Such as [{}]: in a query it is the same as no argument.
function isHollow(values, { parameters }) {
  return parameters.some((name) => /^[[\]{}]+$/.test(JSON.stringify(values[name])));
}

function judgeCall({ call, refusal }, tool) {
  if (!refusal) {
    calls.accepted++;
    return;
  }
  if (refusal.error === "missing_argument" && isHollow(call.arguments, tool)) {
    count(refused, "missing_argument, for a required parameter that is empty");
    return;
  }
  const isValid = fitsSchema(call.arguments, JSON.parse(tool.schema)) && !lacksBodyField(call.arguments, tool);
  count(refused, `${refusal.error}, for an example that ${isValid ? "fits" : "breaks"} its own schema`);
  if (process.env.VERBOSE) {
    console.log(`${call.name} ${isValid}: ${JSON.stringify(refusal)} ${JSON.stringify(call.arguments).slice(0, 200)}`);
  }
  if (isValid && SCHEMA_ERRORS.test(refusal.error)) {
    throw new Error(`valid arguments are refused: ${refusal.message}`);
  }
}

// Calls `judge` for each line that list_tools prints. It gets `input` as calls.
async function load(file, budget, input, judge) {
  const child = spawn(listTools, [file, budget, "calls"], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "close");

  child.stdin.on("error", (error) => failures.push(`${file}: ${error.message}`)).end(input);
  for await (const line of createInterface({ input: child.stdout })) {
    const entry = JSON.parse(line);
    try {
      if (entry.error) {
        throw new Error(entry.error);
      }
      await judge(entry);
    } catch (error) {
      failures.push(`${file} ${(entry.definition ?? entry.call)?.name} (${budget}): ${error.message}`);
    }
  }
  const [status, signal] = await ended;
  if (status !== 0) {
    failures.push(`${file}: list_tools ended with ${signal ?? status}`);
  }
}

function makeCall(document, tool) {
  const pointer = tool.origin.slice(tool.origin.indexOf("#"));
  const pathItem = lookUp(document, pointer.slice(0, pointer.lastIndexOf("/")));
  const { values, hasExample, isTrimmed } = exampleCall(document, pathItem, lookUp(document, pointer), tool);

  calls.made++;
  calls.withExamples += hasExample;
  calls.trimmed += isTrimmed;
  return `${JSON.stringify({ name: tool.definition.name, arguments: values })}\n`;
}

async function checkDocument(file) {
  const text = readFileSync(file, "utf8");
  const document = file.endsWith(".json") ? JSON.parse(text) : YAML.parse(text, { merge: true });
  if (!document?.openapi && !document?.swagger) {
    return;
  }
  const tools = new Map();
  const lines = [];
  let again = 0;

  await load(file, BUDGETS[0], "", async (entry) => {
    entry.warnings?.forEach(noteCause);
    if (entry.definition) {
      const { name, version, description, inputSchema } = entry.definition;
      const fields = entry.arguments.filter(({ place }) => place === "field");
      const parameters = entry.arguments.filter(({ place }) => place === "query").map((each) => each.name);
      tools.set(name, { version, fields, parameters, schema: JSON.stringify(inputSchema) });
      totals.shortened += /\(The \w+ schema is (shortened|left out)/.test(description);
      lines.push(makeCall(document, entry));
      await judgeTool(entry, BUDGETS[0]);
    }
  });
  await load(file, BUDGETS[1], lines.join(""), async (entry) => {
    if (entry.call) {
      judgeCall(entry, tools.get(entry.call.name));
    } else if (entry.definition) {
      again += tools.get(entry.definition.name)?.version === entry.definition.version;
      await judgeTool(entry, BUDGETS[1]);
    }
  });
  if (again !== tools.size) {
    failures.push(`${file}: names or versions depend on the budget`);
  }
  totals.documents++;
  totals.operations += countOperations(document);
  totals.tools += tools.size;
}

function printCauses(title, counts) {
  console.log(`${title}: ${counts.size ? "" : "none"}`);
  for (const [cause, times] of [...counts].sort((a, b) => b[1] - a[1])) {
    console.log(`${String(times).padStart(8)}  ${cause}`);
  }
}

const files = directories.flatMap((directory) =>
  readdirSync(directory, { recursive: true })
    .filter((name) => /\.(json|ya?ml)$/.test(name))
    .sort()
    .filter((name, index) => index % (process.env.SAMPLE ?? 1) === 0)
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
const accepted = calls.accepted / calls.made;
console.log(
  `${calls.made} calls, ${calls.withExamples} with an example of the document's, ` +
    `${calls.trimmed} less members that the tool does not offer; ` +
    `${calls.accepted} accepted (${(100 * accepted).toFixed(2)}%)`,
);
printCauses("Calls refused", refused);
// One document with poor examples can outweigh a sample.
if (!(accepted >= LEAST_ACCEPTED) && !process.env.SAMPLE) {
  failures.unshift(`the share of calls that are accepted is ${accepted}`);
}
if (!(share >= LEAST_SHARE && share <= 1)) {
  failures.unshift(`the share of operations that become tools is ${share}`);
}
failures.slice(0, process.env.VERBOSE ? Infinity : 40).forEach((failure) => console.error(`FAILED ${failure}`));
console.log(`${failures.length} failures`);
process.exitCode = failures.length ? 1 : 0;
