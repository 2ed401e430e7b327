import { pino, type DestinationStream } from 'pino';

const QUIET_MS = 5000;

export type Log = ReturnType<typeof createLog>;

/** JSON lines on standard output. Give it positions and reasons, never a record's content or an option's value. */
export function createLog(level: string, destination: DestinationStream = pino.destination({ sync: true })) {
  const formatters = { level: (label: string) => ({ level: label }) };
  const logger = pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, destination);
  const recent = new Map<string, { at: number; skipped: number }>();
  return {
    info: logger.info.bind(logger),
    warn: logger.warn.bind(logger),
    /** At most one line of each `kind` in five seconds, with a count of those skipped before it. */
    warnSparingly(kind: string, fields: object, message: string): void {
      const last = recent.get(kind);
      if (last && performance.now() - last.at < QUIET_MS) return void last.skipped++;
      recent.set(kind, { at: performance.now(), skipped: 0 });
      logger.warn({ ...fields, skipped: last?.skipped || undefined }, message);
    },
  };
}
