// A real authorization server, which signs in any name and issues JWT access
// tokens for the resource that the client names.
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import Provider from "oidc-provider";

const [port, certificateFile] = process.argv.slice(2);
const scopes = ["orders.read", "orders.write"];
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

const provider = new Provider(`https://localhost:${port}`, {
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  scopes: ["openid", ...scopes],
  pkce: { required: () => true },
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (context, audience) => ({
        audience,
        scope: scopes.join(" "),
        accessTokenFormat: "jwt",
      }),
    },
  },
});

const pem = readFileSync(certificateFile);
createServer({ key: pem, cert: pem }, provider.callback()).listen(port, "127.0.0.1");
