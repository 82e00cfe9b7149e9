// An official client that knows only the endpoint's URL signs in and searches.
// `scope` asks for other scopes than the challenge names; `audience` asks for a
// token for another resource, and stops there. `user` is alice by default.
import { input, makeClient, sdks } from "./sdk.mjs";

const { auth, StreamableHTTPClientTransport } = sdks[input.sdk];
// Never fetched: the last redirect is only read.
const redirectUrl = "http://127.0.0.1/callback";
const saved = {};

const authProvider = {
  redirectUrl,
  clientMetadata: {
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code"],
    token_endpoint_auth_method: "none",
    scope: input.scope,
  },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => (saved.discovery = discovery),
  redirectToAuthorization: (url) => (saved.authorizationUrl = url),
  ...(input.audience && { validateResourceURL: () => new URL(input.audience) }),
};

// Follows redirects and fills in the login and consent forms, as a person
// would. Returns the parameters of the callback.
async function approve(start) {
  const cookies = new Map();
  let url = start;
  let body;
  for (let steps = 0; steps < 20 && url.origin === start.origin; steps++) {
    const response = await fetch(url, {
      method: body ? "POST" : "GET",
      body,
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
    });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    }
    const prompt = (await response.text()).match(/name="prompt" value="(\w+)"/)?.[1];
    body = prompt && new URLSearchParams({ prompt, login: input.user ?? "alice", password: "any" });
    url = new URL(response.headers.get("location") ?? url, url);
  }
  if (!url.searchParams.has("code")) {
    throw new Error(`the sign-in ended at ${url}`);
  }
  return url.searchParams;
}

const makeTransport = () => new StreamableHTTPClientTransport(new URL(input.url), { authProvider });

const first = makeTransport();
if (input.scope) {
  await auth(authProvider, { serverUrl: input.url, scope: input.scope });
} else {
  await makeClient(input).connect(first).catch((error) => {
    if (!saved.authorizationUrl) throw error;
  });
}
const callback = await approve(saved.authorizationUrl);
await first.finishAuth(input.sdk === "v1" ? callback.get("code") : callback);

let found;
if (!input.audience) {
  const client = makeClient(input);
  await client.connect(makeTransport());
  found = await client.callTool({ name: "search_tools", arguments: {} });
  await client.close();
}
console.log(JSON.stringify({
  asked: Object.fromEntries(saved.authorizationUrl.searchParams),
  token: saved.tokens.access_token,
  found,
}));
