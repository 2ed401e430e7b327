import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { freePorts } from '../../scripts/broker/processes.js';
import { OUTPUT_SCHEMA } from '../../src/records/annotated-review.js';
import { createMessageDecoder } from '../../src/records/message-decoder.js';
import { createFramer } from '../../src/records/output-framing.js';
import { RegistryUnavailable } from '../../src/records/registry.js';
import { describeWithJars, sharedBrokers } from '../support/kafka.js';
import { describeWithPrograms } from '../support/needs.js';
import { eventually, headersOf, kafkaBench, message } from '../support/service.js';
import { FLASH, jsonLines, proviso, recordOf, registryFramed, scratchFolder, SOURCE, toAvro } from './fixtures.js';
import { answer, startGateway } from './gateway.js';
import { startApicurio } from './tools.js';

const file = scratchFolder();
const REVIEW = recordOf('Review', { text: 'string' });
const BODY = toAvro(REVIEW, { text: FLASH });

function decoderAt(schemaRegistry, options = {}) {
  const decode = createMessageDecoder({ inputFormat: 'avro', schemaRegistry, ...options });
  return (value, key = null) => decode(key, value, SOURCE);
}

describeWithJars('Apicurio Registry', () => {
  let registry, value;

  async function ask(path, body?, method = body ? 'POST' : 'GET') {
    const headers = { 'content-type': 'application/vnd.schemaregistry.v1+json' };
    return (await fetch(registry.url + path, { method, headers, body: JSON.stringify(body) })).json();
  }
  const register = async (subject, schema, more = {}) =>
    (await ask(`/subjects/${subject}/versions`, { schema: JSON.stringify(schema), ...more })).id;

  beforeAll(async () => {
    await sharedBrokers();
    registry = await startApicurio(file('apicurio.log'));
    value = registryFramed(await register('reviews-value', REVIEW), BODY);
  });
  afterAll(() => registry?.stop());

  it('is asked once for a schema, after which decoding is synchronous', async () => {
    const { url, requests } = await startGateway(registry.url);
    const decode = decoderAt(`${url}/`);
    const decoded = await Promise.all([decode(value), decode(value)]);
    expect([...decoded, decode(value)].map(({ review }) => review.text)).toEqual([FLASH, FLASH, FLASH]);
    expect(requests).toHaveLength(1);
  });

  it('resolves references, nested and shared', async () => {
    const reference = (name) => ({ name: `shop.${name}`, subject: name, version: 1 });
    const text = recordOf('shop.Text', { body: 'string' });
    await register('Text', text);
    await register('Post', recordOf('shop.Post', { text: 'shop.Text' }), { references: [reference('Text')] });
    const references = [reference('Post'), reference('Text')];
    const id = await register('events', recordOf('shop.Event', { post: 'shop.Post', reply: 'shop.Text' }), {
      references,
    });
    const decode = decoderAt(registry.url, { textField: 'post.text.body', keepField: ['reply.body'] });
    const { review } = await decode(registryFramed(id, Buffer.concat([BODY, toAvro('string', 'Sorry')])));
    expect(review).toMatchObject({ text: FLASH, fields: { 'reply.body': 'Sorry' } });
  });

  it('makes a record unreadable if it has no Avro schema for it, and is not asked again at once', async () => {
    const { url, requests } = await startGateway(registry.url);
    const decode = decoderAt(url);
    const other = await register('json', { type: 'object' }, { schemaType: 'JSON' });
    for (const id of [9999, 9999, other, 2 ** 32 - 1]) {
      expect(await decode(registryFramed(id, BODY))).toMatchObject({ reason: 'UNKNOWN_SCHEMA' });
    }
    expect(requests).toHaveLength(2);
  });

  it("holds the output's schema under <topic>-value, with its logical types", async () => {
    const frame = await createFramer({ schemaRegistry: registry.url }, 'conditions');
    const { id, schema } = await ask('/subjects/conditions-value/versions/latest');
    expect(frame(BODY)).toEqual(registryFramed(id, BODY));
    expect(JSON.parse(schema)).toEqual(JSON.parse(OUTPUT_SCHEMA));
  });

  it('is never written to with --registry-read-only', async () => {
    const { url, requests } = await startGateway(registry.url);
    const options = { schemaRegistry: url, registryReadOnly: true };
    await expect(createFramer(options, 'locked')).rejects.toThrow("locked-value lacks Proviso's schema");
    const id = await register('locked-value', JSON.parse(OUTPUT_SCHEMA));
    expect((await createFramer(options, 'locked'))(BODY)).toEqual(registryFramed(id, BODY));
    expect(requests.filter((line) => !line.startsWith('GET'))).toEqual(Array(2).fill('POST /subjects/locked-value'));
  });

  it("keeps a subject's compatibility rule, and its refusal is one line", async () => {
    await register('strict-value', REVIEW);
    await ask('/config/strict-value', { compatibility: 'FULL' }, 'PUT');
    await expect(createFramer({ schemaRegistry: registry.url }, 'strict')).rejects.toThrow(/^.*rejected the schema.*$/);
    expect(Object.values(await ask('/config/strict-value'))).toEqual(['FULL']);
  });

  it('takes a user name and password from options, a file or the URL, and never repeats them', async () => {
    const expected = `Basic ${Buffer.from('ana:s3cr@t ñ').toString('base64')}`;
    const { url } = await startGateway(registry.url, (request, response) => {
      return request.headers.authorization !== expected && answer(response, 401);
    });
    const withLogin = (password) => url.replace('//', `//ana:${encodeURIComponent(password)}@`);
    for (const decode of [
      decoderAt(url, { registryUsername: 'ana', registryPassword: 's3cr@t ñ' }),
      decoderAt(url, { registryUsername: 'ana', registryPasswordFile: file('password', 's3cr@t ñ\r\n') }),
      decoderAt(withLogin('s3cr@t ñ')),
    ]) {
      expect((await decode(value)).outcome).toBe('review');
    }
    const { message } = await decoderAt(withLogin('s3wrong'))(value).catch((error) => error);
    expect(message).toContain('refused the credentials');
    expect(message).not.toContain('s3');
  });

  it('takes a bearer token, and a rotated one without a restart', async () => {
    const { url } = await startGateway(registry.url, (request, response) => {
      return request.headers.authorization !== 'Bearer new' && answer(response, 403);
    });
    const decode = decoderAt(url, { registryTokenFile: file('token', 'old\n') });
    await expect(decode(value)).rejects.toThrow(RegistryUnavailable);
    file('token', 'new\n');
    expect((await decode(value)).outcome).toBe('review');
  });

  describeWithPrograms('openssl')('over TLS', () => {
    it('is verified, and may ask for a client certificate', async () => {
      const [key, cert] = [file('tls.key'), file('tls.crt')];
      const request =
        'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=registry -addext subjectAltName=IP:127.0.0.1';
      execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'pipe' });
      const tls = { key: readFileSync(key), cert: readFileSync(cert), ca: readFileSync(cert) };
      const open = await startGateway(registry.url, undefined, tls);
      await expect(decoderAt(open.url)(value)).rejects.toThrow(/self.signed.*--registry-ca-file/);
      expect((await decoderAt(open.url, { registryCaFile: cert })(value)).outcome).toBe('review');

      const { url } = await startGateway(registry.url, undefined, { ...tls, requestCert: true });
      await expect(decoderAt(url, { registryCaFile: cert })(value)).rejects.toThrow(RegistryUnavailable);
      const mutual = { registryCaFile: cert, registryCertFile: cert, registryKeyFile: key };
      expect((await decoderAt(url, mutual)(value)).outcome).toBe('review');
    });
  });

  it.each([
    ['503', (response) => answer(response, 503)],
    ['429', (response) => answer(response, 429)],
    ["a proxy's 404", (response) => answer(response, 404, { error_code: 404 })],
    ['a login page', (response) => answer(response, 200, '<html>')],
    ['a dropped connection', (response) => Boolean(response.destroy())],
    ['silence', () => true],
    ['half an answer', (response) => (response.write('{"sch'), true)],
  ])('blames no record for %s, and recovers', async (_name, fail) => {
    let down = true;
    const { url } = await startGateway(registry.url, (_request, response) => down && fail(response));
    const decode = decoderAt(url, { registryTimeoutMs: 500 });
    await expect(decode(value)).rejects.toThrow(RegistryUnavailable);
    down = false;
    await eventually(async () => expect((await decode(value)).outcome).toBe('review'));
  });

  it('serves a Debezium topic through an outage, and tail reads the result', async () => {
    const key = recordOf('Key', { id: 'long' });
    const row = recordOf('Value', { body: 'string', stars: 'int' });
    const change = recordOf('Envelope', { after: ['null', row], op: 'string' });
    const [keyId, changeId] = [await register('db-key', key), await register('db-value', change)];
    const bigKey = registryFramed(keyId, Buffer.from('feffffffffffffffff01', 'hex'));
    const bench = await kafkaBench();
    await bench.append([
      message(bigKey, registryFramed(changeId, toAvro(change, { after: { body: FLASH, stars: 2 }, op: 'c' }))),
      message(bigKey, registryFramed(9999, BODY)),
      message(bigKey, registryFramed(changeId, toAvro(change, { after: null, op: 'd' }))),
    ]);
    let failures = 3;
    const { url } = await startGateway(registry.url, (request, response) => {
      return request.url.startsWith('/schemas/') && failures-- > 0 && answer(response, 503);
    });

    const common = ['--brokers', bench.brokers.join(), '--schema-registry', url, '--until-end'];
    const served = await proviso([
      ...['serve', ...common, '--input-topic', bench.inputTopic, '--output-topic', bench.outputTopic],
      ...['--dead-letter-topic', bench.deadLetterTopic, '--group', bench.group, '--http-port', '0', '--workers', '1'],
      ...'--input-format avro --text-field after.body --id-field @key --key-format avro --keep-field after.stars'.split(
        ' ',
      ),
    ]);
    expect(served).toMatchObject({ status: 0 });
    expect(failures).toBeLessThan(0);
    expect((await bench.deadLetters()).map((letter) => headersOf(letter)['proviso.reason'])).toEqual([
      'UNKNOWN_SCHEMA',
    ]);
    const { id } = await ask(`/subjects/${bench.outputTopic}-value/versions/latest`);
    expect((await bench.outputs())[0].value.subarray(0, 5)).toEqual(registryFramed(id, Buffer.alloc(0)));
    expect(jsonLines((await proviso(['tail', ...common, '--topic', bench.outputTopic])).stdout)).toMatchObject([
      { id: '9223372036854775807', fields: { 'after.stars': '2' }, conditions: [{ text: 'when used indoors' }] },
      { type: 'tombstone', keyBase64: bigKey.toString('base64') },
    ]);
  });
});

describe('the registry client', () => {
  it('forgets the least used of more than 1,000 schemas', async () => {
    const { url } = await startGateway(null, (_request, response) => answer(response, 200, { schema: '"string"' }));
    const decode = decoderAt(url);
    for (let id = 0; id <= 1000; id++) await decode(registryFramed(id, BODY));
    expect(decode(registryFramed(1, BODY)).outcome).toBe('review');
    await expect(decode(registryFramed(0, BODY))).resolves.toMatchObject({ outcome: 'review' });
  });

  it('says in one line what is wrong with its options', async () => {
    const start = (options) => createFramer(options, 'out');
    const [port] = await freePorts(1);
    const schemaRegistry = `http://127.0.0.1:${port}`;
    await expect(start({ schemaRegistry })).rejects.toThrow(/cannot be reached.*ECONNREFUSED/);
    await expect(start({ schemaRegistry: `127.0.0.1:${port}` })).rejects.toThrow('http:// or https://');
    await expect(start({ schemaRegistry, registryCaFile: file('absent') })).rejects.toThrow('--registry-ca-file');
    await expect(start({ schemaRegistry, registryPassword: 'a' })).rejects.toThrow('--registry-username');
  });
});
