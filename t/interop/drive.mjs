// Connects, lists the tools and makes the calls. The input names the client:
//   sdk      "v1" or "v2"
//   mode     v2's version negotiation
//   offer    an older revision to ask for in `initialize`
//   bridge   mcp-remote's --protocol, to go through it over stdio
// An argument "$handle" stands for that of the last stored result.
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { input, makeClient, sdks } from "./sdk.mjs";

let version;

function watchedFetch(url, init) {
  version = new Headers(init.headers).get("mcp-protocol-version");
  const message = init.body && JSON.parse(init.body);
  if (input.offer && message?.method === "initialize") {
    message.params.protocolVersion = input.offer;
    return fetch(url, { ...init, body: JSON.stringify(message) });
  }
  return fetch(url, init);
}

function makeTransport() {
  if (!input.bridge) {
    return new sdks[input.sdk].StreamableHTTPClientTransport(new URL(input.url), {
      requestInit: { headers: input.headers },
      fetch: watchedFetch,
    });
  }
  const headers = Object.entries(input.headers).flatMap((pair) => ["--header", pair.join(":")]);
  return new StdioClientTransport({
    command: "mcp-remote",
    args: [input.url, "--protocol", input.bridge, "--no-oauth", ...headers],
    stderr: "ignore",
  });
}

const client = makeClient(input);
await client.connect(makeTransport());

const tools = [];
let cursor;
do {
  const page = await client.listTools(cursor ? { cursor } : undefined);
  tools.push(...page.tools);
  cursor = page.nextCursor;
} while (cursor);

const results = [];
let handle;
for (const [name, given] of input.calls) {
  const result = await client.callTool({
    name,
    arguments: given.handle === "$handle" ? { ...given, handle } : given,
  });
  handle = JSON.parse(result.content[0].text).stored?.handle ?? handle;
  results.push(result);
}
await client.close();
console.log(JSON.stringify({ version, tools, results }));
