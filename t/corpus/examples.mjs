// One call for a tool, from the examples of its operation. They are read from the
// document itself, so the module's reading of it has no say in them. What is
// required and has no example gets its default or the plainest value of its type.

const DEEPEST = 6;
const PLAINEST = { string: "x1", integer: 1, number: 1.5, boolean: true, file: "x1" };

export function lookUp(root, pointer) {
  return pointer
    .split("/")
    .slice(1)
    .reduce((node, key) => node?.[key.replaceAll("~1", "/").replaceAll("~0", "~")], root);
}

export function follow(root, node, links = 0) {
  const isReference = typeof node?.$ref === "string" && links < 64;
  return isReference ? follow(root, lookUp(root, decodeURIComponent(node.$ref)), links + 1) : node;
}

function isObject(value) {
  return value !== null && typeof value === "object" && !Array.isArray(value);
}

// Makes values for the schemas under one root.
class Sampler {
  hasExample = false;

  constructor(root) {
    this.root = root;
  }

  // Of a parameter, media type or schema.
  exampleOf(owner) {
    const several = owner?.examples;
    const first = Array.isArray(several) ? several[0] : follow(this.root, Object.values(several ?? {})[0])?.value;
    const example = owner?.example ?? first ?? owner?.["x-example"] ?? undefined;
    this.hasExample ||= example !== undefined;
    return example;
  }

  // With its references followed, and its allOf and its first alternative merged in.
  merged(schema, depth = 0) {
    if (!isObject(schema) || depth > 2 * DEEPEST) {
      return { properties: {}, required: [] };
    }
    const branch = (schema.oneOf ?? schema.anyOf)?.find((choice) => choice.type !== "null");
    const parts = [schema.$ref && follow(this.root, schema), ...(schema.allOf ?? []), branch]
      .filter(Boolean)
      .map((part) => this.merged(part, depth + 1));
    const all = [...parts, schema];
    return Object.assign({}, ...all, {
      properties: Object.assign({}, ...all.map((part) => part.properties)),
      required: all.flatMap((part) => (Array.isArray(part.required) ? part.required : [])),
    });
  }

  objectFor({ properties, required }, depth) {
    const names = [...new Set([...Object.keys(properties), ...required])].filter(
      (name) => !this.merged(properties[name]).readOnly,
    );
    // An empty object would try nothing, and has no form in a path.
    const needed = required.length || depth ? required : names.slice(0, 1);
    const members = names.map((name) => [name, this.valueFor(properties[name], needed.includes(name), depth + 1)]);
    return Object.fromEntries(members.filter(([, value]) => value !== undefined));
  }

  // Undefined for what is not needed and has no example.
  valueFor(written, isNeeded, depth = 0) {
    const schema = this.merged(written);
    const example = this.exampleOf(schema);
    if (example !== undefined || !isNeeded) {
      return example;
    }
    const stated = schema.const ?? schema.enum?.find((value) => value !== null);
    const type = [schema.type].flat().find((name) => name !== "null");
    if (type === "array" || (!type && schema.items)) {
      return depth < DEEPEST ? [stated ?? this.valueFor(schema.items, true, depth + 1)].flat(stated ? 1 : 0) : [];
    }
    if (stated === undefined && (type === "object" || (!type && Object.keys(schema.properties).length))) {
      return depth < DEEPEST ? this.objectFor(schema, depth) : {};
    }
    return stated ?? PLAINEST[type] ?? PLAINEST.string;
  }
}

function parameterValue(sampler, parameter) {
  const media = Object.values(parameter.content ?? {})[0];
  const schema = parameter.schema ?? media?.schema ?? parameter;
  return sampler.exampleOf(parameter) ?? sampler.exampleOf(media) ?? sampler.valueFor(schema, false);
}

function bodyValue(sampler, operation, parameters, type) {
  const content = follow(sampler.root, operation.requestBody)?.content ?? {};
  const media = content[type] ?? Object.values(content)[0] ?? parameters.find((each) => each.in === "body");
  if (media) {
    return sampler.exampleOf(media) ?? (media.schema && sampler.valueFor(media.schema, true));
  }
  const fields = parameters.filter((each) => each.in === "formData");
  return Object.fromEntries(fields.map((field) => [field.name, parameterValue(sampler, field)]));
}

// A file and a text body are given in the module's own forms.
function inToolsForm(value, argument, schema) {
  if (argument.file) {
    return schema?.type === "array" ? [{ text: "x" }] : { text: "x" };
  }
  if (argument.place === "body" && schema?.type === "string" && typeof value !== "string") {
    return JSON.stringify(value);
  }
  for (const field of isObject(value) ? argument.fields : []) {
    if (field.file && field.wire in value) {
      value = { ...value, [field.wire]: inToolsForm(value[field.wire], field, schema?.properties?.[field.name]) };
    }
  }
  return value;
}

export function exampleCall(document, writtenItem, writtenOperation, tool) {
  const sampler = new Sampler(document);
  const operation = follow(document, writtenOperation) ?? {};
  const parameters = [operation.parameters, follow(document, writtenItem)?.parameters]
    .flatMap((list) => follow(document, list) ?? [])
    .map((parameter) => follow(document, parameter) ?? {});
  const body = tool.bodyType && bodyValue(sampler, operation, parameters, tool.bodyType);
  const input = tool.definition.inputSchema;
  const values = {};

  for (const argument of tool.arguments) {
    const { name, wire, place } = argument;
    const parameter = parameters.find((each) => each.in === place && each.name === wire);
    const inBody = place === "field" && isObject(body) && Object.hasOwn(body, wire) ? body[wire] : undefined;
    const value = place === "body" ? body : parameter ? parameterValue(sampler, parameter) : inBody;

    if (value !== undefined) {
      values[name] = inToolsForm(value, argument, input.properties[name]);
    } else if (input.required?.includes(name)) {
      const plainest = new Sampler(input).valueFor(input.properties[name], true);
      values[name] = inToolsForm(plainest, argument, input.properties[name]);
    }
  }
  const offered = new Set(tool.arguments.map(({ wire }) => wire));
  const isFlat = isObject(body) && !tool.arguments.some(({ place }) => place === "body");
  const isTrimmed = isFlat && Object.keys(body).some((key) => !offered.has(key));
  return { values, hasExample: sampler.hasExample, isTrimmed };
}
