// The official client makes each call, and its user gives the next of `actions`
// whenever it asks. Without `actions`, it cannot ask.
import { input, sdks } from "./sdk.mjs";

const { Client, StreamableHTTPClientTransport } = sdks.v2;
const client = new Client(
  { name: "interop", version: "1" },
  { versionNegotiation: { mode: input.mode }, capabilities: input.actions ? { elicitation: {} } : {} },
);
const questions = [];
if (input.actions) {
  client.setRequestHandler("elicitation/create", ({ params }) => {
    questions.push(params.message);
    return { action: input.actions.shift() };
  });
}
await client.connect(
  new StreamableHTTPClientTransport(new URL(input.url), { requestInit: { headers: input.headers } }),
);

const answers = [];
for (const [name, given] of input.calls) {
  const result = await client.callTool({ name: "invoke_tool", arguments: { name, arguments: given } });
  answers.push(JSON.parse(result.content[0].text));
}
await client.close();
console.log(JSON.stringify({ questions, answers }));
