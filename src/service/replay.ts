import { writeResults } from '../kafka/delivery.js';
import { commit, listOffsets, outsider, resumeAt } from '../kafka/offsets.js';
import { createProducer } from '../kafka/producer.js';
import { readPartitions } from '../kafka/reader.js';
import { readLetter } from '../stream/dead-letter.js';
import { nameOf, type InputRecord, type Position } from '../stream/transport.js';
import { createHistory, type HistoryOptions } from './history.js';
import { createProcessor } from './processor.js';
import type { Wiring } from './wiring.js';

/** What became of the letters. */
export type Tally = Record<'replayed' | 'failed' | 'superseded' | 'expired' | 'repeated' | 'foreign', number>;

/**
 * Annotates the service's dead letters, from where the last replay stopped to the present end. Those that fail again
 * are written again, for the next replay.
 */
export async function replay(wiring: Wiring, options: Omit<HistoryOptions, 'keyReplaces'>, stop: AbortSignal) {
  const { client, destination } = wiring;
  const group = `${destination.group}-replay`;
  const history = createHistory(
    client,
    wiring.decode,
    { ...options, keyReplaces: wiring.outputIsCompacted ?? true },
    stop,
  );
  const annotate = createProcessor(wiring);
  const producer = createProducer(client);
  const tally: Tally = { replayed: 0, failed: 0, superseded: 0, expired: 0, repeated: 0, foreign: 0 };

  const { starts, ends } = await client.persist('resume', stop, async () => {
    const partitions = await client.partitionsOf(destination.deadLetterTopic);
    return { starts: await resumeAt(client, group, partitions), ends: await listOffsets(client, partitions, 'latest') };
  });

  /** Hands over the original records, a stretch at a time. Those that cannot be had are counted in `counts`. */
  async function readOriginals(counts: Tally, accept: (originals: InputRecord[], next: Position) => Promise<void>) {
    const seen = new Set<string>();
    for (const start of starts) {
      await readPartitions(client, [start], { signal: stop, ends }, async ({ records, next }) => {
        const originals: InputRecord[] = [];
        for (const letter of records.map(readLetter)) {
          if (letter?.group !== destination.group) counts.foreign++;
          else if (seen.size === seen.add(`${nameOf(letter.input)}:${letter.input.offset}`).size) counts.repeated++;
          else {
            const original = letter.truncated ? await history.original(letter.input) : letter.input;
            if (original) originals.push(original);
            else counts.expired++;
          }
        }
        await accept(originals, next);
      });
    }
  }

  const annotatePatiently = (records: InputRecord[]) => client.persist('process', stop, () => annotate(records));

  await readOriginals({ ...tally }, async (originals) => {
    for (const original of originals) await history.watch(original);
  });

  await readOriginals(tally, async (originals, next) => {
    // Annotated first, so that as little time as possible passes between the verdict and the write.
    const { outputs, deadLetters } = await annotatePatiently(originals);
    await history.catchUp();
    const current = new Set<InputRecord>();
    for (const original of originals) {
      const verdict = await history.judge(original);
      if (verdict === 'current') current.add(original);
      else tally[verdict]++;
    }
    const isCurrent = ({ input }: { input: InputRecord }) => current.has(input);
    const results = { outputs: outputs.filter(isCurrent), deadLetters: deadLetters.filter(isCurrent) };
    const refused = await writeResults(client, producer, destination, results, stop);
    tally.replayed += results.outputs.length - refused.length;
    tally.failed += results.deadLetters.length + refused.length;

    // The service may have written an edit or a deletion in that time. Writing it again puts it back on top.
    const written = results.outputs.map(({ input }) => input);
    for (let news; (news = await history.catchUp(written)).length > 0;) {
      await writeResults(client, producer, destination, await annotatePatiently(news), stop);
    }
    await client.persist('commit', stop, () => commit(client, outsider(group), [next]));
  });
  return tally;
}
