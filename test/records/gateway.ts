import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { onTestFinished } from 'vitest';

/**
 * What stands in front of a registry in production: TLS, a login, and outages. `intercept` answers a request itself by
 * returning true; the others go on to `upstream`.
 */
export async function startGateway(upstream, intercept?, tls?) {
  const requests = [];
  function handle(request, response) {
    requests.push(`${request.method} ${request.url}`);
    if (intercept?.(request, response)) return;
    const { method, headers } = request;
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    request.pipe(http.request(upstream + request.url, { method, headers }, relay));
  }
  const server = tls ? https.createServer(tls, handle) : http.createServer(handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}`, requests };
}

export const answer = (response, status, body = '') =>
  Boolean(response.writeHead(status).end(typeof body === 'string' ? body : JSON.stringify(body)));
