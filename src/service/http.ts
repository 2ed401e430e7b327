import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UserError } from '../errors.js';

export type State = 'starting' | 'joining' | 'running' | 'stalled' | 'stopping';

export interface Endpoints {
  state(): State;
  metrics(): Promise<string>;
  metricsType: string;
}

/** Serves /metrics, /healthz and /readyz. */
export async function listen(host: string, port: number, endpoints: Endpoints) {
  const server = createServer((request, response) => {
    const reply = (status: number, body: string, type = 'text/plain; charset=utf-8') =>
      void response.writeHead(status, { 'content-type': type }).end(body);
    const state = endpoints.state();
    switch (request.url?.split('?')[0]) {
      case '/healthz':
        return reply(state === 'stalled' ? 503 : 200, `${state}\n`);
      case '/readyz':
        return reply(state === 'running' ? 200 : 503, `${state}\n`);
      case '/metrics':
        return void endpoints.metrics().then(
          (text) => reply(200, text, endpoints.metricsType),
          (error) => reply(500, `${messageOf(error)}\n`),
        );
      default:
        return reply(404, 'Try /metrics, /healthz or /readyz.\n');
    }
  });
  await once(server.listen(port, host), 'listening').catch((error: unknown) => {
    throw new UserError(`Cannot listen on ${host}:${port} (${messageOf(error)}). Change --http-port or --http-host.`);
  });
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}
