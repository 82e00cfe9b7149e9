// The official TypeScript clients. Each checks every reply against its own
// schemas, and throws on one that does not fit.
import * as v2 from "@modelcontextprotocol/client";
import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

export const sdks = { v1: { auth, Client, StreamableHTTPClientTransport }, v2 };

export const input = JSON.parse(process.argv[2]);

export function makeClient({ sdk, mode }) {
  return new sdks[sdk].Client(
    { name: "interop", version: "1" },
    mode ? { versionNegotiation: { mode } } : {},
  );
}
