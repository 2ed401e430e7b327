import type { Tensor, TensorInfo } from '@tensorflow/tfjs';
import { UserError } from '../errors.js';
import type { TensorFlow } from '../network/tensorflow.js';

interface Attribute {
  name: string;
  type: number;
  value: number | boolean;
}

/** The part of the native backend that reaches TensorFlow's own operations, and so its other types. */
interface NativeBackend {
  binding: {
    TF_ATTR_TYPE: number;
    TF_ATTR_BOOL: number;
    executeOp(name: string, attributes: Attribute[], inputs: number[], outputs: number): { id: number }[];
    deleteTensor(id: number): void;
  };
  getInputTensorIds(tensors: TensorInfo[]): number[];
  createOutputTensor(metadata: { id: number }): Tensor;
}

const [FLOAT32, BFLOAT16] = [1, 14];
/** Below this, converting costs more than it saves. */
const SMALLEST_AXIS = 256;

/** Makes large matrix products run in bfloat16: nearly twice as fast on a processor that has it, and slow on others. */
export function multiplyInBfloat16(tf: TensorFlow): void {
  if (tf.getBackend() !== 'tensorflow') throw new UserError('--bfloat16 needs @tensorflow/tfjs-node-gpu.');
  const backend = tf.backend() as unknown as NativeBackend;
  const { binding } = backend;
  const type = (name: string, value: number) => ({ name, type: binding.TF_ATTR_TYPE, value });
  const flag = (name: string, value: unknown) => ({ name, type: binding.TF_ATTR_BOOL, value: value === true });
  const cast = (id: number, from: number, to: number) =>
    binding.executeOp('Cast', [type('SrcT', from), type('DstT', to)], [id], 1)[0]!;

  const exact = tf.getKernel(tf.BatchMatMul, 'tensorflow');
  tf.unregisterKernel(tf.BatchMatMul, 'tensorflow');
  tf.registerKernel({
    ...exact,
    kernelFunc(call) {
      const operands = [call.inputs.a!, call.inputs.b!];
      const isLarge = operands.every(
        ({ shape }) =>
          shape.slice(-2).every((size) => size >= SMALLEST_AXIS) && shape.slice(0, -2).every((size) => size === 1),
      );
      if (!isLarge) return exact.kernelFunc(call);
      const ids = backend.getInputTensorIds(operands).map((id) => cast(id, FLOAT32, BFLOAT16).id);
      const attributes = [
        type('T', BFLOAT16),
        flag('adj_x', call.attrs?.transposeA),
        flag('adj_y', call.attrs?.transposeB),
      ];
      const product = binding.executeOp('BatchMatMulV2', attributes, ids, 1)[0]!;
      const result = backend.createOutputTensor(cast(product.id, BFLOAT16, FLOAT32));
      for (const id of [...ids, product.id]) binding.deleteTensor(id);
      return result;
    },
  });
}
