import { choice, decimal, integer, text, withDefault } from './command.js';

/** The options of every command that runs a model. */
export const MINER_OPTIONS = {
  model: withDefault(text('NAME|FOLDER', 'fast, accurate, or a model folder'), 'fast'),
  runtime: withDefault(choice(['onnx', 'tensorflow'], 'what runs the network'), 'onnx'),
  device: withDefault(choice(['cpu', 'cuda', 'webgpu'], 'where it runs; a missing GPU is an error'), 'cpu'),
  workers: integer("worker threads (default: the container's CPU limit; without one, the cores up to 4)", 1, 256),
  threshold: decimal("lowest score kept (default: the model's own)", 0, 1),
};
