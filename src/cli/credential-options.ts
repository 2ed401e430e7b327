import { choice, list, text, toggle } from './command.js';

const mechanism = choice(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'], 'log in with SASL, over TLS');

/** The options of every command that talks to Kafka. */
export const CREDENTIAL_OPTIONS = {
  tls: toggle('connect with TLS; implied by any other --tls or --sasl option'),
  tlsCaFile: text('FILE', "PEM certificates to trust instead of Node's own"),
  tlsCertFile: text('FILE', 'PEM client certificate, for mutual TLS'),
  tlsKeyFile: text('FILE', 'PEM key of the client certificate'),
  tlsKeyPasswordFile: text('FILE', 'holds the password of an encrypted key'),
  tlsSkipVerify: toggle("accept any broker's certificate, which lets others intercept the connection"),
  saslMechanism: { ...mechanism, parse: (name: string) => mechanism.parse(name.toUpperCase(), undefined) },
  saslUsername: text('NAME', 'user name, or OAuth client id'),
  saslPassword: text('SECRET', 'password, or OAuth client secret; use the variable or a file, as others can see flags'),
  saslPasswordFile: text('FILE', 'holds the password or client secret'),
  saslPlaintext: toggle('log in without TLS, to a SASL_PLAINTEXT listener'),
  oauthTokenFile: text('FILE', 'holds a bearer token that something else renews'),
  oauthTokenUrl: text('URL', 'token endpoint for the client credentials grant'),
  oauthScope: text('SCOPE', 'scope to ask the token endpoint for'),
  oauthExtension: list('KEY=VALUE', 'SASL extension to send with the token'),
};
