import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import {
  AclOperationTypes,
  AclPermissionTypes,
  AclResourceTypes,
  Kafka,
  logLevel,
  ResourcePatternTypes,
} from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { canRunJars } from '../../scripts/broker/jars.js';
import { createTopics, withAdmin } from '../../scripts/broker/topics.js';
import { variableOf } from '../../src/cli/command.js';
import { credentialProblem, kafkaCredentials } from '../../src/kafka/credentials.js';
import { clientCredentialsGrant } from '../../src/kafka/oauth.js';
import { uniqueName } from '../support/kafka.js';
import { describeNeeding, onPath } from '../support/needs.js';
import { REVIEW, startProviso, topicsAt } from '../support/proviso-process.js';
import { PASSWORD, startSecureKafka } from '../support/secure-kafka.js';

/** A token endpoint that knows one client. */
async function tokenEndpoint(token) {
  const endpoint = { url: '', requests: [], status: 200 };
  const server = createServer(async (request, response) => {
    endpoint.requests.push(await text(request));
    const known = request.headers.authorization === `Basic ${btoa('client:a%3Ab')}`;
    response.writeHead(known ? endpoint.status : 401);
    response.end(JSON.stringify(known ? { access_token: token(), expires_in: 100 } : { error: 'invalid_client' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(endpoint, { url: `http://127.0.0.1:${server.address().port}/token` });
}

describe('options that cannot work', () => {
  const plain = { saslMechanism: 'PLAIN', saslUsername: 'u', saslPassword: 'p' };
  const oauth = { ...plain, saslMechanism: 'OAUTHBEARER' };
  it.each([
    [{ saslUsername: 'u' }, 'needs --sasl-mechanism'],
    [{ saslMechanism: 'PLAIN' }, 'needs --sasl-username'],
    [{ ...plain, saslPassword: undefined }, 'exactly one of --sasl-password-file'],
    [{ ...plain, saslPasswordFile: 'LICENSE' }, 'exactly one of --sasl-password-file'],
    [{ ...plain, saslPlaintext: true, tls: true }, '--sasl-plaintext turns TLS off'],
    [{ ...plain, oauthTokenFile: 'LICENSE' }, 'need --sasl-mechanism OAUTHBEARER'],
    [oauth, 'exactly one of --oauth-token-file'],
    [{ ...oauth, oauthTokenUrl: 'http://localhost.example.invalid/token' }, 'must start with https://'],
    [{ ...oauth, oauthTokenFile: 'LICENSE', oauthExtension: ['cluster'] }, 'is not KEY=VALUE'],
    [{ tlsCertFile: 'LICENSE' }, 'needs both'],
    [{ tlsCaFile: 'LICENSE' }, '--tls-ca-file holds no PEM certificate'],
    [{ tlsCaFile: 'absent.pem' }, /Cannot read --tls-ca-file.*absent.pem/],
  ])('%j', (options, message) => expect(() => kafkaCredentials(options)).toThrow(message));
});

describe('the client credentials grant', () => {
  it('shares a token, renews it before it expires, and does not remember an outage', async () => {
    let issued = 0;
    const endpoint = await tokenEndpoint(() => `token-${++issued}`);
    const next = clientCredentialsGrant({ url: endpoint.url, scope: 'a b', username: 'client', password: () => 'a:b' });
    expect(await Promise.all([next(), next()])).toEqual(['token-1', 'token-1']);
    expect(endpoint.requests).toEqual(['grant_type=client_credentials&scope=a+b']);

    vi.setSystemTime(Date.now() + 81_000);
    onTestFinished(() => void vi.useRealTimers());
    endpoint.status = 503;
    await expect(next()).rejects.toMatchObject({ retriable: true });
    endpoint.status = 200;
    expect(await next()).toBe('token-3');
  });
});

describeNeeding('Java, Maven and openssl', canRunJars() && onPath('openssl'))('a secured broker', () => {
  let kafka;
  beforeAll(async () => void (kafka = await startSecureKafka()));
  afterAll(() => kafka?.stop());

  const trust = () => ({ tlsCaFile: kafka.file('ca.crt') });
  const certificate = (name) => ({ tlsCertFile: kafka.file(`${name}.crt`), tlsKeyFile: kafka.file(`${name}.key`) });
  const login = (saslMechanism, saslPassword) => ({ saslMechanism, saslUsername: 'client', saslPassword });
  const bearer = (token) => ({ saslMechanism: 'OAUTHBEARER', oauthTokenFile: kafka.file('token', token) });

  /** 'connected', or the explanation of why not. */
  async function attempt(address, credentials) {
    const settings = { brokers: [address], logLevel: logLevel.NOTHING, connectionTimeout: 20_000 };
    const admin = new Kafka({ ...settings, ...credentials, retry: { retries: 0 } }).admin();
    try {
      await admin.connect();
      await admin.describeCluster();
      return 'connected';
    } catch (error) {
      return credentialProblem(error) ?? `unexplained: ${error.message}`;
    } finally {
      await admin.disconnect();
    }
  }

  it.each([
    ['TLS', 'TLS', trust, 'connected'],
    ['an unknown authority', 'TLS', () => ({ tls: true }), 'Name its authority with --tls-ca-file'],
    ['another authority', 'TLS', () => ({ tlsCaFile: kafka.file('stranger.crt') }), 'cannot be verified'],
    ['verification turned off', 'TLS', () => ({ tlsSkipVerify: true }), 'connected'],
    ['mutual TLS', 'MUTUAL', () => ({ ...trust(), ...certificate('client') }), 'connected'],
    ['no client certificate', 'MUTUAL', trust, 'refused the client certificate'],
    ['a stranger', 'MUTUAL', () => ({ ...trust(), ...certificate('stranger') }), 'refused the client certificate'],
    ['PLAIN', 'SASL', () => ({ ...trust(), ...login('PLAIN', PASSWORD) }), 'connected'],
    ['SCRAM-SHA-256', 'SASL', () => ({ ...trust(), ...login('SCRAM-SHA-256', 'scram-secret') }), 'connected'],
    ['SCRAM-SHA-512', 'SASL', () => ({ ...trust(), ...login('SCRAM-SHA-512', 'scram-secret') }), 'connected'],
    ['a wrong PLAIN password', 'SASL', () => ({ ...trust(), ...login('PLAIN', 'x') }), 'refused the credentials'],
    ['a wrong SCRAM one', 'SASL', () => ({ ...trust(), ...login('SCRAM-SHA-512', 'x') }), 'refused the credentials'],
    ['a token', 'SASL', () => ({ ...trust(), ...bearer(kafka.token()), oauthExtension: ['pool=a'] }), 'connected'],
    ['an expired token', 'SASL', () => ({ ...trust(), ...bearer(kafka.token(-600)) }), 'refused the credentials'],
    [
      'a damaged token',
      'SASL',
      () => ({ ...trust(), ...bearer(kafka.token().slice(0, -8)) }),
      'refused the credentials',
    ],
    ['a password is not sent in clear unasked', 'CLEAR', () => login('PLAIN', PASSWORD), 'needs --sasl-plaintext'],
    ['SASL in clear', 'CLEAR', () => ({ ...login('PLAIN', PASSWORD), saslPlaintext: true }), 'connected'],
    ['another mechanism', 'CLEAR', () => ({ ...login('SCRAM-SHA-256', 'x'), saslPlaintext: true }), 'does not offer'],
    ['SASL where none is asked', 'TLS', () => ({ ...trust(), ...login('PLAIN', PASSWORD) }), 'does not use SASL'],
  ])('%s', async (_, listener, options, outcome) => {
    expect(await attempt(kafka.listeners[listener], kafkaCredentials(options()))).toContain(outcome);
  });

  it("checks the host name in the broker's certificate", async () => {
    const address = kafka.listeners.TLS.replace('127.0.0.1', 'localhost');
    expect(await attempt(address, kafkaCredentials(trust()))).toContain('for another host name');
  });

  it('opens an encrypted key, and refuses a key that does not fit', async () => {
    const options = { ...trust(), ...certificate('client'), tlsKeyFile: kafka.file('encrypted.key') };
    expect(() => kafkaCredentials(options)).toThrow('--tls-key-password-file');
    expect(() => kafkaCredentials({ ...options, tlsKeyFile: kafka.file('stranger.key') })).toThrow(
      'must be the PEM key',
    );
    const tlsKeyPasswordFile = kafka.file('key-password', 'open-sesame\n');
    expect(await attempt(kafka.listeners.MUTUAL, kafkaCredentials({ ...options, tlsKeyPasswordFile }))).toBe(
      'connected',
    );
  });

  it('reads one file exported from PKCS #12 as both certificate and key', async () => {
    const pkcs12 = (args) => execFileSync('openssl', ['pkcs12', ...args.split(' ')], { cwd: kafka.file('') });
    pkcs12('-export -in client.crt -inkey client.key -certfile ca.crt -passout pass:x -out client.p12');
    pkcs12('-in client.p12 -passin pass:x -nodes -out client.pem');
    const [tlsCertFile, tlsKeyFile] = Array(2).fill(kafka.file('client.pem'));
    expect(await attempt(kafka.listeners.MUTUAL, kafkaCredentials({ ...trust(), tlsCertFile, tlsKeyFile }))).toBe(
      'connected',
    );
    expect(() => kafkaCredentials({ tlsCaFile: kafka.file('client.p12') })).toThrow('to PEM first');
  });

  it('takes up a rotated password, saved with a byte-order mark and a Windows line end', async () => {
    const saslPasswordFile = kafka.file('password', 'outdated');
    const credentials = kafkaCredentials({ ...trust(), ...login('PLAIN'), saslPasswordFile });
    expect(await attempt(kafka.listeners.SASL, credentials)).toContain('refused the credentials');
    kafka.file('password', `\uFEFF${PASSWORD}\r\n`);
    expect(await attempt(kafka.listeners.SASL, credentials)).toBe('connected');
  });

  it('takes up a renewed certificate', async () => {
    const install = (name) =>
      ['crt', 'key'].forEach((end) => kafka.file(`live.${end}`, readFileSync(kafka.file(`${name}.${end}`), 'utf8')));
    install('stranger');
    const credentials = kafkaCredentials({ ...trust(), ...certificate('live') });
    install('client');
    expect(await attempt(kafka.listeners.MUTUAL, credentials)).toBe('connected');
  });

  it('logs in with a token from an endpoint, and says when the endpoint refuses', async () => {
    const { url } = await tokenEndpoint(kafka.token);
    const withSecret = (secret) =>
      kafkaCredentials({ ...trust(), ...login('OAUTHBEARER', secret), oauthTokenUrl: url });
    expect(await attempt(kafka.listeners.SASL, withSecret('a:b'))).toBe('connected');
    expect(await attempt(kafka.listeners.SASL, withSecret('wrong'))).toMatch(/--oauth-token-url.*401/);
  });

  describe('through `proviso serve`', () => {
    /** Runs a command on new topics that hold a review and a broken record. */
    async function bench(listener, options) {
      const group = uniqueName('secure');
      const [inputTopic, outputTopic, deadLetterTopic] = ['in', 'out', 'dead'].map((name) => `${group}-${name}`);
      const names = { group, inputTopic, outputTopic, deadLetterTopic };
      await createTopics(kafka.brokers, [inputTopic, outputTopic, deadLetterTopic]);
      const topics = topicsAt(kafka.brokers);
      await topics.write(inputTopic, [JSON.stringify(REVIEW), JSON.stringify({ id: 'r2', body: REVIEW.text })]);
      const settings = { ...options, ...names, brokers: kafka.listeners[listener], httpPort: 0, workers: 1 };
      const env = Object.fromEntries(Object.entries(settings).map(([key, value]) => [variableOf(key), String(value)]));
      async function run(...args) {
        const command = startProviso(args, { ...env, PROVISO_UNTIL_END: 'true' });
        return { status: await command.exited, log: command.log() };
      }
      return { names, run, ids: async () => (await topics.annotated(outputTopic)).map(({ id }) => id) };
    }

    it.each([
      ['mutual TLS', 'MUTUAL', () => ({ ...trust(), ...certificate('client') })],
      ['PLAIN', 'SASL', () => ({ ...trust(), ...login('plain', PASSWORD) })],
      ['a token', 'SASL', () => ({ ...trust(), ...bearer(kafka.token()) })],
    ])('annotates with %s and logs no secret', async (_, listener, options) => {
      const { run, ids } = await bench(listener, options());
      const { status, log } = await run('serve', '--log-level=debug');
      expect(status, log).toBe(0);
      expect(await ids()).toEqual(['r1']);
      expect(log).not.toMatch(/correct-horse|eyJ|PRIVATE KEY/);
    });

    it.each([
      [
        'a wrong password',
        'SASL',
        () => ({ ...trust(), ...login('SCRAM-SHA-256', 'wrong') }),
        'refused the credentials',
      ],
      ['an expired token', 'SASL', () => ({ ...trust(), ...bearer(kafka.token(-600)) }), 'refused the credentials'],
      ['an unknown authority', 'TLS', () => ({ tls: true }), '--tls-ca-file'],
      ['no client certificate', 'MUTUAL', trust, '--tls-cert-file'],
      ['no login', 'SASL', trust, '--sasl-mechanism'],
    ])('exits with one line on %s', async (_, listener, options, cause) => {
      const { status, log } = await (await bench(listener, options())).run('serve');
      expect(status).toBe(1);
      expect(log.trim().split('\n')).toEqual([expect.stringContaining(cause)]);
    });

    it('needs no more than the ACLs in the manual', async () => {
      const user = { ...trust(), ...login('SCRAM-SHA-512', 'scram-secret'), saslUsername: 'limited' };
      const { names, run, ids } = await bench('SASL', user);
      expect(await run('serve')).toEqual({ status: 1, log: expect.stringContaining('is denied') });

      const rows = readFileSync('docs/operations.md', 'utf8').matchAll(
        /^\| (Topic|Group|TransactionalId) +\| `(\S+)`(, prefixed)? +\| (\w+) /gm,
      );
      const acl = [...rows].map(([, type, name, prefixed, operation]) => ({
        resourceType: AclResourceTypes[type.replace('Id', '_Id').toUpperCase()],
        resourceName: name
          .replace(/^proviso/, names.group)
          .replace(/^reviews$/, names.inputTopic)
          .replace(/^conditions$/, names.outputTopic)
          .replace(/^conditions-dead-letters$/, names.deadLetterTopic),
        resourcePatternType: prefixed ? ResourcePatternTypes.PREFIXED : ResourcePatternTypes.LITERAL,
        operation: AclOperationTypes[operation.replace('Configs', '_Configs').toUpperCase()],
        permissionType: AclPermissionTypes.ALLOW,
        principal: 'User:limited',
        host: '*',
      }));
      await withAdmin(kafka.brokers, (admin) => admin.createAcls({ acl }));
      expect(await run('serve', '--delivery=exactly-once')).toMatchObject({ status: 0 });
      expect(await run('replay', '--text-field=body')).toMatchObject({ status: 0 });
      expect(await ids()).toEqual(['r1', 'r2']);
    });
  });
});
