import { execFileSync } from 'node:child_process';
import { generateKeyPairSync, sign } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startCluster } from '../../scripts/broker/cluster.js';
import { QUICK_JVM } from '../../scripts/broker/jars.js';

export const PASSWORD = 'correct-horse-ñ';
const SECURITY = 'org.apache.kafka.common.security';

/** An authority, and certificates from it for the broker and a client, in `folder`. */
function makeCertificates(folder: string) {
  const openssl = (args: string) => execFileSync('openssl', args.split(' '), { cwd: folder, stdio: 'pipe' });
  const make = (name: string, more = '') =>
    openssl(`req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.crt${more}`);
  make('ca');
  make('stranger');
  make('broker', ' -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1');
  make('client', ' -CA ca.crt -CAkey ca.key');
  openssl('pkcs8 -topk8 -in client.key -out encrypted.key -passout pass:open-sesame');
  const pems = ['broker.key', 'broker.crt'].map((name) => readFileSync(join(folder, name), 'utf8'));
  writeFileSync(join(folder, 'broker.pem'), pems.join(''));
}

/**
 * A broker with a listener for each kind of login, and ACLs. Clients without a login may do anything, and so may the
 * user and certificate `client`; the SCRAM-SHA-512 user `limited` may do nothing until it is granted.
 */
export async function startSecureKafka() {
  const folder = mkdtempSync(join(tmpdir(), 'proviso-secure-'));
  const file = (name: string, content?: string) => {
    if (content !== undefined) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  makeCertificates(folder);
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const keys = [{ ...publicKey.export({ format: 'jwk' }), kid: '1', alg: 'RS256' }];
  const jwks = `file:${file('jwks.json', JSON.stringify({ keys }))}`;
  const users = [
    ['256', 'client'],
    ['512', 'client'],
    ['512', 'limited'],
  ];
  // Java reads a properties file as Latin-1 and arguments by the locale, so only PLAIN gets the accented password.
  const plain = `${SECURITY}.plain.PlainLoginModule required user_client="${PASSWORD.replace('ñ', '\\u00f1')}";`;

  const cluster = await startCluster({
    listeners: { TLS: 'SSL', MUTUAL: 'SSL', SASL: 'SASL_SSL', CLEAR: 'SASL_PLAINTEXT' },
    formatArguments: users.map(([bits, name]) => `--add-scram=SCRAM-SHA-${bits}=[name=${name},password=scram-secret]`),
    jvmOptions: [...QUICK_JVM, `-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=${jwks}`],
    properties: {
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': file('broker.pem'),
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': file('ca.crt'),
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'super.users': 'User:ANONYMOUS;User:client;User:CN=client',
      'listener.name.mutual.ssl.client.auth': 'required',
      'listener.name.clear.sasl.enabled.mechanisms': 'PLAIN',
      'listener.name.clear.plain.sasl.jaas.config': plain,
      'listener.name.sasl.sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER',
      'listener.name.sasl.plain.sasl.jaas.config': plain,
      'listener.name.sasl.scram-sha-256.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'listener.name.sasl.scram-sha-512.sasl.jaas.config': `${SECURITY}.scram.ScramLoginModule required;`,
      'listener.name.sasl.oauthbearer.sasl.jaas.config': `${SECURITY}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
      'listener.name.sasl.oauthbearer.sasl.server.callback.handler.class': `${SECURITY}.oauthbearer.OAuthBearerValidatorCallbackHandler`,
      'sasl.oauthbearer.jwks.endpoint.url': jwks,
      'sasl.oauthbearer.expected.audience': 'kafka',
      // This version's default validator checks neither the signature nor the expiry.
      'sasl.oauthbearer.jwt.validator.class': `${SECURITY}.oauthbearer.BrokerJwtValidator`,
    },
  });

  /** A signed token for the user `client`. */
  function token(lifeSeconds = 600) {
    const now = Math.floor(Date.now() / 1000);
    const claims = { sub: 'client', aud: 'kafka', iat: now - 3600, exp: now + lifeSeconds };
    const parts = [{ alg: 'RS256', kid: '1' }, claims].map((part) => Buffer.from(JSON.stringify(part)));
    const body = parts.map((part) => part.toString('base64url')).join('.');
    return `${body}.${sign('sha256', Buffer.from(body), privateKey).toString('base64url')}`;
  }
  async function stop() {
    await cluster.stop();
    rmSync(folder, { recursive: true, force: true });
  }
  return { brokers: cluster.brokers, listeners: cluster.nodes[0].listeners, file, token, stop };
}
