import type { Network, Ops } from './network.js';
import { ONNX_TYPES, OnnxGraph } from './onnx-graph.js';
import { floatWeight, storedWeight, type StoredWeights } from './weights.js';

export interface OnnxOptions {
  /** Multiply in 8 bits in the layers that allow it. */
  integer: boolean;
  /** Compute in float16. Inputs and outputs stay float32. */
  half?: boolean;
}

const ACTIVATIONS = { relu: 'Relu', gelu: 'Gelu', tanh: 'Tanh', sigmoid: 'Sigmoid', softmax: 'Softmax' };

function onnxOps(graph: OnnxGraph, weights: StoredWeights, options: OnnxOptions): Ops<string> {
  const operand = (value: string | number) => (typeof value === 'number' ? graph.scalar(value) : value);
  const toFloat = (x: string) => graph.toFloat(x);
  const stored = (name: string, as?: number[]) => {
    const { data, shape } = storedWeight(weights, name);
    return graph.constant(data, as ?? shape);
  };
  const float = (name: string, as?: number[]) => {
    const { data, shape } = floatWeight(weights, name);
    return graph.constant(data, as ?? shape);
  };

  // Each token has a scale of its own, so its result does not depend on the batch as it does with one scale a tensor.
  const quantized = new Map<string, { levels: string; scale: string; zero: string }>();
  function quantize(x: string) {
    const largest = graph.node('ReduceMax', [graph.node('Abs', [x]), graph.integers([-1])]);
    const scale = ops.multiply(ops.add(largest, 1e-12), 1 / 127);
    const zero = graph.constant(Uint8Array.of(128), []);
    const scaled = ops.multiply(x, graph.node('Reciprocal', [scale]));
    return { levels: graph.node('QuantizeLinear', [scaled, graph.scalar(1), zero]), scale, zero };
  }
  function integerProduct(x: string, name: string) {
    if (!quantized.has(x)) quantized.set(x, quantize(x));
    const { levels, scale, zero } = quantized.get(x)!;
    const product = graph.node('MatMulInteger', [levels, ops.transpose(stored(name), [1, 0]), zero]);
    return ops.multiply(ops.multiply(toFloat(product), stored(`${name}.scale`)), scale);
  }

  const ops: Ops<string> = {
    embed(ids, name, rows) {
      const levels = toFloat(graph.node('Gather', [stored(`${name}.weight`), ids]));
      return ops.reduce(
        ops.multiply(levels, graph.node('Gather', [stored(`${name}.weight.scale`, [rows, 1]), ids])),
        'sum',
        2,
      );
    },
    dense(x, name, _units, { integer = false } = {}) {
      const weight = `${name}.weight`;
      const product =
        integer && options.integer ? integerProduct(x, weight) : ops.matmul(x, ops.transpose(float(weight), [1, 0]));
      return ops.add(product, float(`${name}.bias`));
    },
    layerNorm: (x, name, epsilon = 1e-5) =>
      graph.node('LayerNormalization', [x, float(`${name}.weight`), float(`${name}.bias`)], {
        epsilon: { float: epsilon },
      }),
    recurrent(x, mask, name, cell, units, directions) {
      const gates = (cell === 'gru' ? 3 : 4) * units;
      const width = storedWeight(weights, `${name}.input.weight`).shape[1]!;
      const noStateBias = graph.constant(new Float32Array(directions * gates), [directions, gates]);
      const lengths = ops.reshape(ops.reduce(mask, 'sum', 1), [-1]);
      const inputs = [
        ops.transpose(x, [1, 0, 2]),
        float(`${name}.input.weight`, [directions, gates, width]),
        float(`${name}.state`),
        ops.concat([float(`${name}.input.bias`, [directions, gates]), noStateBias]),
        graph.node('Cast', [lengths], { to: ONNX_TYPES.int32 }),
      ];
      const states = graph.node(cell.toUpperCase(), inputs, {
        hidden_size: units,
        direction: directions === 2 ? 'bidirectional' : 'forward',
        ...(cell === 'gru' && { linear_before_reset: 1 }),
      });
      return ops.reshape(ops.transpose(states, [2, 0, 1, 3]), [0, 0, directions * units]);
    },
    activate: (x, activation) => graph.node(ACTIVATIONS[activation], [x]),
    add: (a, b) => graph.node('Add', [a, operand(b)]),
    multiply: (a, b) => graph.node('Mul', [a, operand(b)]),
    matmul: (a, b) => graph.node('MatMul', [a, b]),
    reshape: (x, shape) => graph.node('Reshape', [x, graph.integers(shape)]),
    transpose: (x, order) => graph.node('Transpose', [x], { perm: order }),
    concat: (parts) => graph.node('Concat', parts, { axis: -1 }),
    shift(x, by) {
      const padded = graph.node('Pad', [x, graph.integers([0, Math.max(-by, 0), 0, 0, Math.max(by, 0), 0])]);
      const [from, to] = by > 0 ? [by, 2 ** 31 - 1] : [0, by];
      return graph.node('Slice', [padded, graph.integers([from]), graph.integers([to]), graph.integers([1])]);
    },
    accumulate: (x) => graph.node('CumSum', [x, graph.integers([1], [])]),
    reduce: (x, how, axis) =>
      graph.node(how === 'max' ? 'ReduceMax' : 'ReduceSum', [x, graph.integers([axis])], { keepdims: 0 }),
    dropout: (x) => x,
  };
  return ops;
}

/** Writes a network and its weights as an ONNX model. Inputs and outputs keep their names, which must all differ. */
export function toOnnx(network: Network, weights: StoredWeights, options: OnnxOptions): Uint8Array {
  const graph = new OnnxGraph(options.half);
  const inputs = Object.fromEntries(
    Object.entries(network.inputs).map(([name, { type }]) => [name, type === 'float32' ? graph.toFloat(name) : name]),
  );
  const outputs = network.build(onnxOps(graph, weights, options), inputs);
  for (const [name, value] of Object.entries(outputs)) graph.node('Cast', [value], { to: ONNX_TYPES.float32 }, name);
  return graph.encode(network.inputs, Object.keys(outputs));
}
