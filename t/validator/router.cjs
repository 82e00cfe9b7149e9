// Usage: node router.cjs PORT DOCUMENT.json
//
// Routes every operation of a document with Fastify's router, at its most
// forgiving, and answers with the template that a request reached.
const { readFileSync } = require("node:fs");
const { createServer } = require("node:http");
const findMyWay = require("find-my-way");

const [port, file] = process.argv.slice(2);
const router = findMyWay({
  caseSensitive: false,
  ignoreDuplicateSlashes: true,
  ignoreTrailingSlash: true,
  maxParamLength: 1000,
});

// Before a colon, only a pattern ends the name of a parameter.
function routeOf(template) {
  let count = 0;
  return template
    .replaceAll(":", "::")
    .replace(/\{[^}]+\}(:?)/g, (_, colon) => `:p${count++}${colon && "(.+):"}`);
}

for (const [template, item] of Object.entries(JSON.parse(readFileSync(file, "utf8")).paths)) {
  for (const method of Object.keys(item).map((key) => key.toUpperCase())) {
    if (!router.hasRoute(method, routeOf(template))) {
      router.on(method, routeOf(template), () => {}, { template });
    }
  }
}

createServer((request, response) => {
  // Like a servlet container behind a proxy: decoded, and without parameters.
  const decoded = decodeURIComponent(request.url).replace(/;[^/]*/g, "");
  const found = router.find(request.method, decoded.replace(/[%?#]/g, encodeURIComponent));
  response.setHeader("Content-Type", "application/json");
  response.end(JSON.stringify({ template: found?.store.template ?? null }));
}).listen(port, "127.0.0.1");
