// Vitest's global set-up. It starts no broker itself, but answers the first test file that asks for one by starting
// it, so that all files share one and a run that needs none pays nothing.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { startBroker } from '../../scripts/broker/broker.js';

export default async function () {
  let broker;
  const server = createServer((_request, response) => {
    broker ??= startBroker();
    broker.then(
      ({ brokers }) => response.end(brokers.join()),
      (error) => response.writeHead(500).end(error.message),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  process.env.TEST_KAFKA_STARTER = `http://127.0.0.1:${server.address().port}`;

  return async () => {
    server.close().closeAllConnections();
    await (await broker?.catch(() => undefined))?.stop();
  };
}
