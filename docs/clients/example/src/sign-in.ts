import * as oauth from "openid-client";
import { listen } from "./loopback.js";

/** Registers with a server, signs a person in, and gives a `fetch` that acts as them. */
export async function signIn(server: URL): Promise<typeof fetch> {
  const config = await oauth.dynamicClientRegistration(
    server,
    { client_name: "Pocket Waterhole", redirect_uris: ["http://127.0.0.1/done"] },
    oauth.None(),
    { execute: server.hostname === "127.0.0.1" ? [oauth.allowInsecureRequests] : [] },
  );
  let tokens: oauth.TokenEndpointResponse = await askForConsent(config);
  let refreshing: Promise<typeof tokens> | undefined;

  return async (input, init) => {
    const request = new Request(input, init);
    const send = ({ access_token }: typeof tokens) => {
      const attempt = request.clone();
      attempt.headers.set("Authorization", `Bearer ${access_token}`);
      return fetch(attempt, { signal: init?.signal });
    };
    const used = tokens;
    const answer = await send(used);
    if (answer.status !== 401) return answer;
    if (tokens === used) {
      // A refresh token works once, so requests that fail together share one refresh.
      refreshing ??= oauth.refreshTokenGrant(config, used.refresh_token!);
      try {
        tokens = await refreshing;
      } catch (error) {
        if (error instanceof oauth.ResponseBodyError) return answer; // the grant has ended
        throw error;
      } finally {
        refreshing = undefined;
      }
    }
    return send(tokens);
  };
}

async function askForConsent(config: oauth.Configuration) {
  const [verifier, state] = [oauth.randomPKCECodeVerifier(), oauth.randomState()];
  let arrive: (url: URL) => void;
  const back = new Promise<URL>((resolve) => (arrive = resolve));
  const here = await listen((request, response) => {
    response.end("You can go back to the app.");
    arrive(new URL(request.url!, here));
  });
  const page = oauth.buildAuthorizationUrl(config, {
    redirect_uri: `${here}/done`,
    scope: "read play notify",
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    state,
  });
  console.log(`Open ${page}`);
  const checks = { pkceCodeVerifier: verifier, expectedState: state };
  return oauth.authorizationCodeGrant(config, await back, checks);
}
