import { convolution } from '../../network/layers.js';
import type { Network, Ops } from '../../network/network.js';
import type { Values } from '../../network/runner.js';
import { RELATIONS } from '../parser/network.js';
import { LONGEST_CANDIDATE } from './candidates.js';
import { embedStems, prepareStems, stemInputs, type StemTable } from './stems.js';

type Flow<T> = { x: T; mask: T };

/** Takes the values so far, and returns them changed. Once time is gone from `x`, `mask` has no more use. */
type Layer = <T>(ops: Ops<T>, flow: Flow<T>, name: string) => { x: T; mask?: T };

const dense =
  (units: number, activation: 'tanh' | 'relu'): Layer =>
  (ops, { x }, name) => ({ x: ops.activate(ops.dense(x, name, units), activation) });

const dropout =
  (rate: number): Layer =>
  (ops, { x }) => ({ x: ops.dropout(x, rate) });

const flatten: Layer = (ops, { x, mask }) => ({ x: ops.reshape(ops.multiply(x, mask), [0, -1]) });

const filters =
  (count: number, width: number): Layer =>
  (ops, { x, mask }, name) => {
    const offsets = Array.from({ length: width }, (_, at) => at - (width - 1) / 2);
    return { x: ops.multiply(ops.activate(convolution(ops, x, mask, name, count, offsets), 'relu'), mask) };
  };

// Both poolings follow `filters`, whose zeros on the padding never beat a token.
const globalMax: Layer = (ops, { x }) => ({ x: ops.reduce(x, 'max', 1) });

const maxOfPairs =
  (width: number): Layer =>
  (ops, { x, mask }) => ({
    x: ops.reduce(ops.reshape(x, [0, -1, 2, width]), 'max', 2),
    mask: ops.reduce(ops.reshape(mask, [0, -1, 2, 1]), 'max', 2),
  });

/** Each direction's final state. */
const gru =
  (units: number, directions: 1 | 2): Layer =>
  (ops, { x, mask }, name) => {
    const states = ops.recurrent(ops.dropout(x, 0.15), mask, name, 'gru', units, directions);
    const edge = (by: number) => ops.add(mask, ops.multiply(ops.shift(mask, by), -1));
    const finals = directions === 1 ? edge(1) : ops.concat([edge(1), edge(-1)]);
    const picked = ops.multiply(
      ops.reshape(states, [0, 0, directions, units]),
      ops.reshape(finals, [0, 0, directions, 1]),
    );
    return { x: ops.reshape(ops.reduce(picked, 'sum', 1), [0, directions * units]) };
  };

const MLP = [dense(50, 'tanh'), dropout(0.2), flatten];
const HEAD = [dense(16, 'tanh'), dropout(0.2)];

/** Section 4.4's networks. Each ends in one sigmoid unit. */
export const REGRESSORS = {
  mlp1: MLP,
  mlp2: [...MLP, dense(50, 'tanh')],
  gru: [gru(50, 1), ...HEAD],
  bigru: [gru(50, 2), ...HEAD],
  cnn: [filters(128, 3), dropout(0.2), filters(32, 17), dropout(0.2), globalMax, ...HEAD],
  'cnn-bigru': [filters(32, 3), maxOfPairs(32), gru(100, 2), ...HEAD],
} satisfies Record<string, Layer[]>;

export type RegressorName = keyof typeof REGRESSORS;

/** A candidate as a regressor reads it: each token's row of the stem table, and its relation's place in `RELATIONS`. */
export interface Vectors {
  stems: number[];
  relations: number[];
}

export interface Regressor extends Network<string, 'logit'> {
  /** The positions that a candidate takes up in a batch. */
  sizeOf(this: void, candidate: Vectors): number;
  prepare(batch: readonly Vectors[]): Record<string, Values>;
}

export function regressorOf(name: RegressorName, table: StemTable): Regressor {
  const layers: Layer[] = REGRESSORS[name];
  // Only a network that flattens needs padding to η. The others mask theirs, and have pairs to pool.
  const time = layers.includes(flatten) ? LONGEST_CANDIDATE : 'time';
  const sizeOf = ({ stems }: Vectors) => (time === 'time' ? stems.length + (stems.length % 2) : time);
  return {
    name: 'regressor',
    inputs: { ...stemInputs(time), relations: { type: 'float32', shape: ['batch', time, RELATIONS.length] } },
    sizeOf,
    build<T>(ops: Ops<T>, { stems, relations, mask }: Record<string, T>) {
      let flow: Flow<T> = { x: ops.concat([embedStems(ops, stems!, table), relations!]), mask: mask! };
      layers.forEach((layer, depth) => (flow = { ...flow, ...layer(ops, flow, `layer${depth}`) }));
      return { logit: ops.dense(flow.x, 'output', 1) };
    },
    prepare(batch) {
      const steps = Math.max(...batch.map(sizeOf));
      const data = new Float32Array(batch.length * steps * RELATIONS.length);
      batch.forEach(({ relations }, row) =>
        relations.forEach((relation, at) => (data[(row * steps + at) * RELATIONS.length + relation] = 1)),
      );
      return {
        ...prepareStems(
          batch.map(({ stems }) => stems),
          steps,
        ),
        relations: { data, shape: [batch.length, steps, RELATIONS.length] },
      };
    },
  };
}
