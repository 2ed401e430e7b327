import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Distinct loopback ports that are free now. Rejects if the `first` one, when given, is not. */
export async function freePorts(count: number, first = 0): Promise<number[]> {
  const servers = Array.from({ length: count }, (_, index) => createServer().listen(index ? 0 : first, '127.0.0.1'));
  for (const server of servers) server.unref();
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

export interface Daemon {
  pid: number;
  /** All that it has printed. */
  log(): string;
  /** Polls until `ready` holds. If the process ends or time runs out first, kills it and rejects with its log. */
  until(ready: () => boolean | Promise<boolean>, timeoutMs?: number): Promise<void>;
  /** Resolves with the exit code, or null after a signal. */
  exited: Promise<number | null>;
  stop(signal?: NodeJS.Signals): Promise<number | null>;
}

/** Starts a server that cannot outlive this process, even if this process is killed. */
export function startDaemon(command: string, args: string[], logFile: string, env = process.env): Daemon {
  const output = openSync(logFile, 'w');
  // Detached, so that Ctrl-C reaches only this process, which then stops things in order.
  const child = spawn(command, args, { stdio: ['ignore', output, output], env, detached: true });
  closeSync(output);
  const { pid } = child;
  if (pid === undefined) {
    child.on('error', () => undefined);
    throw new Error(`Could not start ${command}.`);
  }
  // The pipe closes however this process ends.
  const reaper = spawn('sh', ['-c', `read line; kill -9 ${pid}`], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  });

  let running = true;
  const exited = once(child, 'exit').then(([code]) => {
    running = false;
    reaper.kill('SIGKILL');
    return code as number | null;
  });
  const log = () => readFileSync(logFile, 'utf8');
  const stop = (signal: NodeJS.Signals = 'SIGKILL') => {
    child.kill(signal);
    return exited;
  };
  async function until(ready: () => boolean | Promise<boolean>, timeoutMs = 170_000) {
    const deadline = Date.now() + timeoutMs;
    while (!(await ready())) {
      if (!running || Date.now() > deadline) {
        await stop();
        throw new Error(`${command} did not become ready. Its log ends:\n${log().slice(-4000)}`);
      }
      await sleep(100);
    }
  }
  return { pid, log, until, exited, stop };
}
