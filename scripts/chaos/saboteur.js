// Preloaded into an unmodified `proviso serve`, and so into its workers. On SIGUSR2 it carries out the order in the file
// that CHAOS_ORDER names, which lets a fault strike at an exact point.
import { readFileSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { BroadcastChannel, isMainThread } from 'node:worker_threads';

const API_KEYS = { Produce: 0, OffsetCommit: 8, EndTxn: 26, TxnOffsetCommit: 28 };
const workers = new BroadcastChannel('chaos');

/** Signals this process just before, or just after, it sends a request. */
function strike({ signal, before, after }) {
  const write = Socket.prototype.write;
  const raise = () => (writeSync(1, `struck by ${signal}\n`), process.kill(process.pid, signal));
  Socket.prototype.write = function (bytes, ...rest) {
    const isRequest = Buffer.isBuffer(bytes) && bytes.length > 8 && bytes.readInt32BE(0) === bytes.length - 4;
    if (!isRequest || bytes.readInt16BE(4) !== API_KEYS[before ?? after]) return write.call(this, bytes, ...rest);
    Socket.prototype.write = write;
    if (before) raise();
    const result = write.call(this, bytes, ...rest);
    if (after) raise();
    return result;
  };
}

if (isMainThread) {
  process.on('SIGUSR2', () => {
    const order = JSON.parse(readFileSync(process.env.CHAOS_ORDER, 'utf8'));
    if (order.signal) strike(order);
    else workers.postMessage(order);
  });
} else {
  workers.onmessage = ({ data: { blockMs, crash } }) => {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, blockMs);
    if (crash) process.exit(1);
  };
}
workers.unref();
