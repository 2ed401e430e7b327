import { defineCommand, integer, withDefault } from './command.js';
import { MINER_OPTIONS } from './miner-options.js';

const { model, runtime, device, threshold } = MINER_OPTIONS;

export const playground = defineCommand({
  name: 'playground',
  summary: 'try the models on your own text, in a page on this machine',
  example: 'proviso playground --http-port 7860',
  options: {
    // Not `port`: Kubernetes and Docker links set PROVISO_PORT to a URL beside a service named proviso.
    httpPort: withDefault(integer('port on 127.0.0.1; 0 takes a free one', 0, 65535), 7860),
    model,
    runtime,
    device,
    threshold,
  },
  async run({ httpPort, ...options }) {
    const { startPlayground } = await import('../playground/server.js');
    const { url } = await startPlayground(httpPort, options);
    console.log(`The playground is at ${url} (Ctrl+C stops it).`);
  },
});
