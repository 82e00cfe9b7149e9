// Usage: node sdk.mjs PORT BACKEND-URL stateless|session
// The least that a tool costs on the official TypeScript SDK.
import { Buffer } from 'node:buffer';
import { createServer, get } from 'node:http';
import process from 'node:process';

import { NodeStreamableHTTPServerTransport } from '@modelcontextprotocol/node';
import { McpServer } from '@modelcontextprotocol/server';

const [port, backend, mode] = process.argv.slice(2);

const answer = (text) => ({ content: [{ type: 'text', text }] });

async function readAll(stream) {
  const chunks = [];
  for await (const chunk of stream) chunks.push(chunk);
  return Buffer.concat(chunks).toString();
}

const fetchText = (url) => new Promise((resolve, reject) => {
  get(url, (response) => resolve(readAll(response))).on('error', reject);
});

async function connect(sessionIdGenerator) {
  const server = new McpServer({ name: 'peer', version: '1.0.0' });
  server.registerTool('nothing', {}, () => answer('done'));
  server.registerTool('get', {}, async () => answer(await fetchText(backend)));
  const transport = new NodeStreamableHTTPServerTransport({
    sessionIdGenerator,
    enableJsonResponse: true,
  });
  await server.connect(transport);
  return transport;
}

const session = mode === 'session' && await connect(() => 'bench');

createServer(async (request, response) => {
  const body = JSON.parse(await readAll(request));
  const transport = session || await connect(undefined);
  await transport.handleRequest(request, response, body);
}).listen(Number(port), '127.0.0.1');
