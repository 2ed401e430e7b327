import kafkajs, { type Mechanism } from 'kafkajs';
import { z } from 'zod';
import { messageOf, UserError } from '../errors.js';

const TOKEN_TIMEOUT_MS = 10_000;
/** A token is replaced when this share of its life has passed, as Kafka's Java client does. */
const RENEW_AT = 0.8;
const TokenResponse = z.object({ access_token: z.string().min(1), expires_in: z.coerce.number().default(60) });

// kafkajs's declarations leave out the message parameter.
const AuthenticationError = kafkajs.KafkaJSSASLAuthenticationError as new (message: string) => Error;

interface Grant {
  url: string;
  scope: string | undefined;
  username: string;
  password: () => string;
}

/** Tokens by OAuth's client credentials grant (RFC 6749, 4.4). Connections share one until it is due for renewal. */
export function clientCredentialsGrant(grant: Grant): () => Promise<string> {
  if (!/^(https:\/\/[^@/]+|http:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?)(\/|$)/.test(grant.url)) {
    throw new UserError(
      '--oauth-token-url must start with https://, as it is sent the client secret, and hold no login.',
    );
  }
  let token: Promise<string> | undefined;
  let renewAt = Infinity;
  async function renew() {
    renewAt = Infinity;
    try {
      const response = await requestToken(grant);
      renewAt = Date.now() + response.expires_in * 1000 * RENEW_AT;
      return response.access_token;
    } catch (error) {
      renewAt = 0;
      throw error;
    }
  }
  return () => (token && Date.now() < renewAt ? token : (token = renew()));
}

async function requestToken({ url, scope, username, password }: Grant) {
  const login = [username, password()].map(encodeURIComponent).join(':');
  const response = await fetch(url, {
    method: 'POST',
    headers: { authorization: `Basic ${btoa(login)}` },
    body: new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) }),
    redirect: 'error',
    signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS),
  }).catch((error: Error) => {
    // As a connection error, kafkajs tries again.
    throw new kafkajs.KafkaJSConnectionError(`The token endpoint did not answer: ${messageOf(error.cause ?? error)}`);
  });
  const body = TokenResponse.safeParse(await response.json().catch(() => undefined));
  if (response.ok && body.success) return body.data;
  const message = `The token endpoint answered ${response.status} without a token`;
  const passing = response.status >= 500 || response.status === 429;
  throw passing ? new kafkajs.KafkaJSConnectionError(message) : new AuthenticationError(message);
}

/**
 * SASL OAUTHBEARER (RFC 7628). kafkajs's own never reads the broker's reply, so it takes a refused token for an
 * accepted one and then reports only a closed connection.
 */
export function bearerMechanism(token: () => string | Promise<string>, extensions: string[]): Mechanism {
  const malformed = extensions.find((extension) => !/^[A-Za-z]+=[ -~]+$/.test(extension));
  if (malformed) throw new UserError(`--oauth-extension ${malformed} is not KEY=VALUE with a key of letters.`);
  return {
    mechanism: 'OAUTHBEARER',
    authenticationProvider: ({ saslAuthenticate }) => ({
      async authenticate() {
        const message = Buffer.from(['n,,', `auth=Bearer ${await token()}`, ...extensions, '', ''].join('\x01'));
        const length = Buffer.alloc(4);
        length.writeUInt32BE(message.length);
        const refusal = await saslAuthenticate({
          request: { encode: () => Buffer.concat([length, message]) },
          response: { decode: (bytes) => bytes.subarray(length.length), parse: String },
        }).catch((error: Error & { type?: string }) => {
          if (error.type === 'SASL_AUTHENTICATION_FAILED') return error.message;
          throw error;
        });
        if (refusal) {
          throw new AuthenticationError(`SASL OAUTHBEARER authentication failed: ${refusal}`);
        }
      },
    }),
  };
}
