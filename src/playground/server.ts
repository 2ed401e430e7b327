import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { loadMiner, type ConditionMiner, type MinerOptions } from '../engine/library.js';
import { UserError, messageOf } from '../errors.js';

const MAX_BODY_BYTES = 1_000_000;
const PAGE = new URL('../../dist/playground/page/', import.meta.url);
const FILES = {
  '/': ['index.html', 'text/html'],
  '/page.css': ['page.css', 'text/css'],
  '/page.js': ['page.js', 'text/javascript'],
} as const;
const HEADERS = {
  'content-security-policy': "default-src 'self'; img-src data:; frame-ancestors 'none'",
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

interface Answer {
  status: number;
  type: string;
  body: string | Buffer;
}

const answer = (value: unknown, status = 200): Answer => ({
  status,
  type: 'application/json',
  body: JSON.stringify(value),
});
const refusal = (status: number, error: string) => answer({ error }, status);

export interface Playground {
  url: string;
  close(): Promise<void>;
}

/** Serves the page and `POST /annotate` on loopback. `options.model` is loaded now, and the others when first chosen. */
export async function startPlayground(port: number, options: MinerOptions & { model: string }): Promise<Playground> {
  // A request chooses among these; it can never name a folder.
  const models = [...new Set([options.model, 'fast', 'accurate'])];
  const miners = new Map<string, Promise<ConditionMiner>>();
  const minerFor = (model: string) => {
    if (!miners.has(model)) miners.set(model, loadMiner({ ...options, model }));
    return miners.get(model)!;
  };
  const closeMiners = () => Promise.allSettled([...miners.values()].map(async (miner) => (await miner).close()));
  const Question = z.object({
    text: z.string(),
    language: z.string().nullish(),
    model: z.enum(models).default(options.model),
    threshold: z.number().min(0).max(1).optional(),
  });

  async function annotate(request: IncomingMessage): Promise<Answer> {
    // Another site's page cannot send this type without a preflight, which is not granted.
    if (!request.headers['content-type']?.startsWith('application/json')) {
      return refusal(415, 'Send JSON, with Content-Type: application/json.');
    }
    const size = Number(request.headers['content-length']);
    if (Number.isNaN(size)) return refusal(411, 'Send a Content-Length.');
    if (size > MAX_BODY_BYTES)
      return refusal(413, `The request has ${size} bytes, and the limit is ${MAX_BODY_BYTES}.`);
    const question = Question.safeParse(await json(request).catch(() => undefined));
    if (!question.success) {
      const { path, message } = question.error.issues[0]!;
      return refusal(400, path.length ? `${path.join('.')}: ${message}` : 'Send a JSON object such as {"text": "…"}.');
    }
    const { text, language = null, model } = question.data;
    const miner = await minerFor(model);
    const { threshold = miner.model.threshold } = question.data;
    return answer({
      ...(await miner.annotate({ text, language }, { threshold })),
      model: { ...miner.model, threshold },
    });
  }

  async function route(request: IncomingMessage): Promise<Answer> {
    // A name that merely resolves to loopback would let another site's page read the answers.
    if (!/^(127\.0\.0\.1|localhost)(:\d+)?$/.test(request.headers.host ?? '')) {
      return refusal(403, 'Open the playground as 127.0.0.1 or localhost.');
    }
    const path = request.url!.split('?')[0]!;
    if (request.method === 'POST' && path === '/annotate') return annotate(request);
    if (request.method === 'GET' && path === '/models') return answer(models);
    if (request.method !== 'GET' || !Object.hasOwn(FILES, path))
      return refusal(404, 'There is GET / and POST /annotate.');
    const [file, type] = FILES[path as keyof typeof FILES];
    return { status: 200, type, body: await readFile(new URL(file, PAGE)) };
  }

  const server = createServer((request, response) => {
    void route(request)
      .catch((error) => refusal(error instanceof UserError ? 400 : 500, messageOf(error)))
      .then(({ status, type, body }) => {
        response.writeHead(status, { ...HEADERS, 'content-type': `${type}; charset=utf-8` }).end(body);
      });
  });

  await minerFor(options.model);
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    await closeMiners();
    throw new UserError(`Cannot listen on port ${port} (${messageOf(error)}). Choose another with --http-port.`);
  }
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`,
    async close() {
      server.close();
      server.closeAllConnections();
      await closeMiners();
    },
  };
}
