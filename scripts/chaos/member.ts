import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { freePorts, startDaemon } from '../broker/processes.js';

const PROVISO = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const SABOTEUR = new URL('saboteur.js', import.meta.url).href;

export type Request = 'Produce' | 'OffsetCommit' | 'TxnOffsetCommit' | 'EndTxn';
/** The first kind strikes the process, the second its workers. */
export type Order =
  { signal: 'SIGKILL' | 'SIGSTOP'; before?: Request; after?: Request } | { blockMs: number; crash?: true };

export type Member = Awaited<ReturnType<typeof startMember>>;

/** One `proviso serve`, once it has joined its group. Its files are named after `stem`. */
export async function startMember(args: string[], stem: string) {
  const [port] = await freePorts(1);
  const command = [PROVISO, 'serve', '--http-port', String(port), ...args];
  // Workers do not inherit flags, but they do read NODE_OPTIONS.
  const env = { ...process.env, NODE_OPTIONS: `--import=${SABOTEUR}`, CHAOS_ORDER: `${stem}.json` };
  const daemon = startDaemon(process.execPath, command, `${stem}.log`, env);
  const get = (path: string) => fetch(`http://127.0.0.1:${port}${path}`);
  const joins = () => daemon.log().match(/^.*"msg":"joined".*$/gm) ?? [];
  await daemon.until(() => joins().length > 0);
  return {
    ...daemon,
    status: async (path: string) => (await get(path)).status,
    joins: () => joins().length,
    partitions: () => (JSON.parse(joins().at(-1)!) as { partitions: string[] }).partitions.length,
    async metric(series: string): Promise<number> {
      const lines = (await (await get('/metrics')).text()).split('\n');
      return Number(lines.find((line) => line.startsWith(`${series} `))?.slice(series.length) ?? 0);
    },
    order(order: Order) {
      writeFileSync(`${stem}.json`, JSON.stringify(order));
      process.kill(daemon.pid, 'SIGUSR2');
    },
  };
}
