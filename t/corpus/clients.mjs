// What Claude, Gemini and Codex are reported to refuse in a tool's input schema.

const REFUSED_KEYWORDS = new RegExp(
  "^(\\$ref|\\$defs|const|oneOf|allOf|not|if|then|else|patternProperties|propertyNames|prefixItems|contains|" +
    "dependent\\w+|examples|exclusive\\w+|contentMediaType)$",
);

// Calls `visit` for a schema and each one within it.
export function walk(schema, visit) {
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

function faultOf(schema) {
  const keyword = Object.keys(schema).find((key) => REFUSED_KEYWORDS.test(key));
  const values = schema.enum ?? [];

  if (keyword) {
    return `the keyword ${keyword}`;
  }
  if (Array.isArray(schema.type)) {
    return "a list of types";
  }
  if (schema.enum && (schema.type !== "string" || !values.every((value) => value && typeof value === "string"))) {
    return "an enum that is not of strings, or has an empty one";
  }
  if (new Set(values).size < values.length) {
    return "an enum that repeats a value";
  }
  if (schema.type === "array" && typeof schema.items !== "object") {
    return "an array without items";
  }
  if (schema.required?.some((name) => !Object.hasOwn(schema.properties ?? {}, name))) {
    return "a required name that is no property";
  }
  if (Object.values(schema.properties ?? {}).some((property) => typeof property !== "object")) {
    return "true or false as a schema";
  }
  return undefined;
}

// Throws for the first rule that the schema breaks.
export function checkForClients(schema) {
  const name = Object.keys(schema.properties).find((key) => !/^[A-Za-z0-9_.-]{1,64}$/.test(key));

  if (name !== undefined) {
    throw new Error(`clients refuse the argument name ${name}`);
  }
  if (schema.anyOf) {
    throw new Error("clients refuse a choice at the top");
  }
  walk(schema, (inner) => {
    const fault = faultOf(inner);
    if (fault) {
      throw new Error(`clients refuse ${fault}`);
    }
  });
}
