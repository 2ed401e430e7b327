import { X509Certificate } from 'node:crypto';
import { createSecureContext, type ConnectionOptions } from 'node:tls';
import type { KafkaConfig } from 'kafkajs';
import { messageOf, UserError } from '../errors.js';
import { readOptionFile } from '../option-file.js';
import { bearerMechanism, clientCredentialsGrant } from './oauth.js';

/** Each field is the option of the same name. */
export interface CredentialOptions {
  tls?: boolean;
  tlsCaFile?: string;
  tlsCertFile?: string;
  tlsKeyFile?: string;
  tlsKeyPasswordFile?: string;
  tlsSkipVerify?: boolean;
  saslMechanism?: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512' | 'OAUTHBEARER';
  saslUsername?: string;
  saslPassword?: string;
  saslPasswordFile?: string;
  saslPlaintext?: boolean;
  oauthTokenFile?: string;
  oauthTokenUrl?: string;
  oauthScope?: string;
  oauthExtension?: string[];
}

/**
 * The `ssl` and `sasl` of a kafkajs client. Throws a UserError if the options contradict each other or a file is unfit.
 * Files are read again for each new connection, so a rotated secret needs no restart.
 */
export function kafkaCredentials(options: CredentialOptions): Pick<KafkaConfig, 'ssl' | 'sasl'> {
  const sasl = saslOf(options);
  const { tls, tlsCaFile, tlsCertFile, tlsKeyFile, tlsKeyPasswordFile, tlsSkipVerify, saslPlaintext } = options;
  const askedForTls = [tls, tlsCaFile, tlsCertFile, tlsKeyFile, tlsKeyPasswordFile, tlsSkipVerify].some(Boolean);
  if (askedForTls && saslPlaintext)
    throw new UserError('--sasl-plaintext turns TLS off. Drop it or the --tls options.');
  return { sasl, ssl: askedForTls || (sasl && !saslPlaintext) ? tlsOf(options) : undefined };
}

/** Reads a file now, to fail early, and again at each call. */
function fileReader(flag: string, path: string): () => string {
  const read = () => readOptionFile(flag, path);
  read();
  return read;
}

function tlsOf(options: CredentialOptions): ConnectionOptions {
  if (!options.tlsCertFile !== !options.tlsKeyFile) {
    throw new UserError('Mutual TLS needs both --tls-cert-file and --tls-key-file.');
  }
  const optional = (flag: string, path?: string) => (path ? fileReader(flag, path) : () => undefined);
  const ca = optional('--tls-ca-file', options.tlsCaFile);
  const cert = optional('--tls-cert-file', options.tlsCertFile);
  const key = optional('--tls-key-file', options.tlsKeyFile);
  const passphrase = optional('--tls-key-password-file', options.tlsKeyPasswordFile);
  const context = () => createSecureContext({ ca: ca(), cert: cert(), key: key(), passphrase: passphrase() });

  // Node ignores a `ca` that it cannot parse, and the failure would then be blamed on the broker.
  requireCertificate('--tls-ca-file', ca());
  requireCertificate('--tls-cert-file', cert());
  try {
    context();
  } catch (error) {
    throw new UserError(
      `--tls-key-file must be the PEM key of --tls-cert-file, with --tls-key-password-file if encrypted (${messageOf(error)}).`,
    );
  }
  return {
    rejectUnauthorized: !options.tlsSkipVerify,
    get secureContext() {
      return context();
    },
  };
}

function requireCertificate(flag: string, pem: string | undefined): void {
  try {
    if (pem !== undefined) new X509Certificate(pem);
  } catch {
    throw new UserError(`${flag} holds no PEM certificate. Export a JKS, PKCS #12 or DER file to PEM first.`);
  }
}

function saslOf(options: CredentialOptions): KafkaConfig['sasl'] {
  const { saslMechanism: mechanism, oauthTokenFile, oauthTokenUrl, oauthExtension = [] } = options;
  if (mechanism !== 'OAUTHBEARER' && (oauthTokenFile || oauthTokenUrl || options.oauthScope || oauthExtension.length)) {
    throw new UserError('The --oauth options need --sasl-mechanism OAUTHBEARER.');
  }
  if (mechanism === undefined) {
    if (!(options.saslUsername || options.saslPassword || options.saslPasswordFile)) return undefined;
    throw new UserError('A SASL user name or password needs --sasl-mechanism.');
  }
  if (mechanism === 'OAUTHBEARER') return bearerMechanism(tokenSourceOf(options), oauthExtension);
  const { username, password } = loginOf(options, `--sasl-mechanism ${mechanism}`);
  return {
    mechanism: mechanism.toLowerCase() as 'plain',
    username,
    get password() {
      return password();
    },
  };
}

function tokenSourceOf(options: CredentialOptions): () => string | Promise<string> {
  const { oauthTokenFile: file, oauthTokenUrl: url, oauthScope: scope } = options;
  if (file && !url) return fileReader('--oauth-token-file', file);
  if (url && !file) return clientCredentialsGrant({ url, scope, ...loginOf(options, '--oauth-token-url') });
  throw new UserError('--sasl-mechanism OAUTHBEARER needs exactly one of --oauth-token-file and --oauth-token-url.');
}

function loginOf({ saslUsername: username, saslPassword, saslPasswordFile }: CredentialOptions, user: string) {
  if (!username) throw new UserError(`${user} needs --sasl-username.`);
  if (saslPassword && !saslPasswordFile) return { username, password: () => saslPassword };
  if (saslPasswordFile && !saslPassword) {
    return { username, password: fileReader('--sasl-password-file', saslPasswordFile) };
  }
  throw new UserError(`${user} needs exactly one of --sasl-password-file and PROVISO_SASL_PASSWORD.`);
}

/** kafkajs keeps little of a TLS or SASL failure but its message. The first that matches wins. */
const PROBLEMS: [RegExp, string][] = [
  [/token endpoint/, 'Check --oauth-token-url, --sasl-username and the client secret'],
  [/does not support the requested SASL|mechanism is not supported/, 'The broker does not offer this --sasl-mechanism'],
  [/current SASL state/, 'This listener does not use SASL. Check the port in --brokers, or drop --sasl-mechanism'],
  [/SASL .*authentication failed/, 'Kafka refused the credentials. Check --sasl-username and the password or token'],
  [/altnames/, "The broker's certificate is for another host name. Use that name in --brokers"],
  [/alert (bad|unknown|certificate)/, 'Kafka refused the client certificate. Check --tls-cert-file and --tls-key-file'],
  [/certificate/, "The broker's certificate cannot be verified. Name its authority with --tls-ca-file"],
  [
    /before secure TLS connection|wrong version number/,
    'This listener does not answer TLS. Check the port in --brokers; SASL without TLS needs --sasl-plaintext',
  ],
];

/** One line for a connection that failed over certificates or credentials; undefined for any other error. */
export function credentialProblem(error: unknown): string | undefined {
  const message = messageOf(error).replace(/\s+/g, ' ').trim();
  const advice = PROBLEMS.find(([pattern]) => pattern.test(message))?.[1];
  return advice && `${advice} (${message}).`;
}
