// Usage: node server.cjs PORT DOCUMENT.json
//
// Answers each request with the values that a validator decoded from it.
// Exegesis reads parameter styles; express-openapi-validator reads forms,
// files and cookies.
const { readFileSync } = require("node:fs");
const cookieParser = require("cookie-parser");
const exegesis = require("exegesis");
const express = require("express");
const validator = require("express-openapi-validator");

const [port, file] = process.argv.slice(2);

function documentFor(prefix) {
  const document = JSON.parse(readFileSync(file, "utf8"));
  const paths = Object.entries(document.paths);
  return {
    ...document,
    paths: Object.fromEntries(paths.filter(([path]) => path.startsWith(prefix))),
  };
}

async function exegesisMiddleware() {
  const document = documentFor("/exegesis/");
  const echo = ({ params }) => ({ ...params.path, ...params.query, ...params.header });
  const operations = Object.values(document.paths).flatMap(Object.values);
  const run = await exegesis.compileApi(
    { ...document, "x-exegesis-controller": "echo" },
    {
      controllers: {
        echo: Object.fromEntries(operations.map(({ operationId }) => [operationId, echo])),
      },
    },
  );
  return (request, response, next) =>
    request.path.startsWith("/exegesis/") ? run(request, response, next) : next();
}

function echoExpress(request, response) {
  const files = (request.files ?? []).map((part) => [
    part.fieldname,
    { name: part.originalname, mediaType: part.mimetype, base64: part.buffer.toString("base64") },
  ]);
  response.json({
    ...request.query,
    ...request.cookies,
    ...request.body,
    ...Object.fromEntries(files),
  });
}

async function main() {
  const app = express();
  app.use(await exegesisMiddleware());
  app.use(express.json(), express.urlencoded({ extended: true }), cookieParser());
  app.use(
    validator.middleware({
      apiSpec: documentFor("/express/"),
      validateRequests: { coerceTypes: true },
    }),
  );
  app.use(echoExpress);
  app.use((error, request, response, next) =>
    error.status ? response.status(error.status).json({ message: error.message }) : next(error),
  );
  app.listen(port, "127.0.0.1");
}

main();
