import onnxProto, { type onnx as Onnx } from 'onnx-proto';
import { bytesOf } from './safetensors.js';

const { onnx } = onnxProto;
const { DataType } = onnx.TensorProto;
const { AttributeType } = onnx.AttributeProto;

export const ONNX_TYPES = {
  float32: DataType.FLOAT,
  float16: DataType.FLOAT16,
  int32: DataType.INT32,
  int8: DataType.INT8,
  uint8: DataType.UINT8,
};

type Constant = Float32Array | Int8Array | Uint8Array | BigInt64Array;
type Attribute = number | number[] | string | { float: number };

function typeOf(data: Constant) {
  if (data instanceof Float32Array) return DataType.FLOAT;
  return data instanceof Int8Array ? DataType.INT8 : data instanceof Uint8Array ? DataType.UINT8 : DataType.INT64;
}

function toAttribute([name, value]: [string, Attribute]): Onnx.IAttributeProto {
  if (typeof value === 'number') return { name, type: AttributeType.INT, i: value };
  if (typeof value === 'string') return { name, type: AttributeType.STRING, s: Buffer.from(value) };
  return Array.isArray(value)
    ? { name, type: AttributeType.INTS, ints: value }
    : { name, type: AttributeType.FLOAT, f: value.float };
}

/** Collects nodes and constants, each known by the name of its value, and writes them as an ONNX model. */
export class OnnxGraph {
  readonly #nodes: Onnx.INodeProto[] = [];
  readonly #constants: Onnx.ITensorProto[] = [];

  /** With `half`, the graph computes in float16. */
  constructor(readonly half = false) {}

  /** Converts to the type that the graph computes in. */
  toFloat(value: string): string {
    return this.node('Cast', [value], { to: this.half ? ONNX_TYPES.float16 : ONNX_TYPES.float32 });
  }

  node(
    opType: string,
    input: string[],
    attributes: Record<string, Attribute> = {},
    output = `n${this.#nodes.length}`,
  ): string {
    this.#nodes.push({ opType, input, output: [output], attribute: Object.entries(attributes).map(toAttribute) });
    return output;
  }

  constant(data: Constant, shape: readonly number[] = [data.length]): string {
    const name = `c${this.#constants.length}`;
    this.#constants.push({ name, dims: [...shape], dataType: typeOf(data), rawData: bytesOf(data) });
    // The runtime folds this cast when it loads the model.
    return this.half && data instanceof Float32Array ? this.toFloat(name) : name;
  }

  scalar(value: number): string {
    return this.constant(Float32Array.of(value), []);
  }

  integers(values: number[], shape?: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt), shape);
  }

  encode(
    inputs: Record<string, { type: 'float32' | 'int32'; shape: (number | string)[] }>,
    outputs: string[],
  ): Uint8Array {
    const axis = (size: number | string) => (typeof size === 'number' ? { dimValue: size } : { dimParam: size });
    const input = Object.entries(inputs).map(([name, { type, shape }]) => ({
      name,
      type: { tensorType: { elemType: ONNX_TYPES[type], shape: { dim: shape.map(axis) } } },
    }));
    const output = outputs.map((name) => ({ name, type: { tensorType: { elemType: DataType.FLOAT } } }));
    const graph = { name: 'proviso', node: this.#nodes, initializer: this.#constants, input, output };
    return onnx.ModelProto.encode({ irVersion: 9, opsetImport: [{ domain: '', version: 20 }], graph }).finish();
  }
}
