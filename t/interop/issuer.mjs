// A real authorization server, which signs in any name and issues JWT access
// tokens for the resource that the client names. The client "gateway" may
// exchange one for another audience's (RFC 8693), for any user but mallory.
import { generateKeyPairSync, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import Provider, { errors } from "oidc-provider";

const [port, certificateFile] = process.argv.slice(2);
const scopes = ["orders.read", "orders.write"];
const EXCHANGE = "urn:ietf:params:oauth:grant-type:token-exchange";
const resourceServer = (audience) => ({ audience, scope: scopes.join(" "), accessTokenFormat: "jwt" });
const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(`https://localhost:${port}`, {
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  scopes: ["openid", ...scopes],
  pkce: { required: () => true },
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (context, audience) => resourceServer(audience),
    },
  },
  clients: [
    { client_id: "gateway", client_secret: "secret", grant_types: [EXCHANGE], response_types: [] },
  ],
});

function readToken(token) {
  const [header, payload, signature] = token.split(".");
  if (!verify("sha256", Buffer.from(`${header}.${payload}`), publicKey, Buffer.from(signature, "base64url"))) {
    throw new errors.InvalidGrant("the subject token is not ours");
  }
  return JSON.parse(Buffer.from(payload, "base64url"));
}

provider.registerGrantType(EXCHANGE, async (context) => {
  const { client, params } = context.oidc;
  const subject = readToken(params.subject_token);
  if (params.subject_token_type !== "urn:ietf:params:oauth:token-type:access_token" || subject.sub === "mallory") {
    throw new errors.InvalidGrant("no account");
  }
  const token = new provider.AccessToken({ client, accountId: subject.sub, scope: subject.scope });
  token.resourceServer = new provider.ResourceServer(params.audience, resourceServer(params.audience));
  context.body = {
    access_token: await token.save(),
    issued_token_type: params.subject_token_type,
    token_type: token.tokenType,
    expires_in: token.expiration,
  };
}, ["subject_token", "subject_token_type", "audience"]);

const pem = readFileSync(certificateFile);
createServer({ key: pem, cert: pem }, provider.callback()).listen(port, "127.0.0.1");
