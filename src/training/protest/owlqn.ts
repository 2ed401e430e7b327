/** Returns the smooth part of the loss at `point`, and adds its gradient to `gradient`. */
export type SmoothLoss = (point: Float64Array, gradient: Float64Array) => number;

export interface Penalties {
  /** Times the sum of the absolute weights. */
  c1: number;
  /** Times the sum of their squares. */
  c2: number;
}

interface Curvature {
  step: Float32Array;
  change: Float32Array;
  product: number;
}

const MEMORY = 6;
const HALVINGS = 30;
/** It stops when five iterations together lower the loss by less than this share. */
const TOLERANCE = 2e-3;

function dot(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += a[at]! * b[at]!;
  return sum;
}

function addScaled(to: Float32Array, by: number, from: Float32Array): void {
  for (let at = 0; at < to.length; at++) to[at]! += by * from[at]!;
}

/** L-BFGS's two loops, less every component that would go uphill. */
function directionOf(downhill: Float32Array, history: Curvature[]): Float32Array {
  const direction = downhill.slice();
  const shares = history.map(({ step, change, product }) => {
    const share = dot(step, direction) / product;
    addScaled(direction, -share, change);
    return share;
  });
  const [latest] = history;
  const scale = latest ? latest.product / dot(latest.change, latest.change) : dot(downhill, downhill) ** -0.5;
  addScaled(direction, scale - 1, direction);
  for (const [at, { step, change, product }] of [...history.entries()].reverse())
    addScaled(direction, shares[at]! - dot(change, direction) / product, step);
  for (let at = 0; at < direction.length; at++) if (!(direction[at]! * downhill[at]! > 0)) direction[at] = 0;
  return direction;
}

/** Orthant-wise L-BFGS (Andrew and Gao, 2007), with which CRFsuite fits both penalties at once. */
export function minimize(
  loss: SmoothLoss,
  start: Float64Array,
  { c1, c2 }: Penalties,
  iterations: number,
): { point: Float64Array; value: number } {
  const size = start.length;
  const [downhill, history] = [new Float32Array(size), [] as Curvature[]];
  let here = { point: start.slice(), gradient: new Float64Array(size), value: 0 };
  let next = { point: new Float64Array(size), gradient: new Float64Array(size), value: 0 };
  const evaluate = ({ point, gradient }: typeof here) => {
    let penalty = 0;
    for (let at = 0; at < size; at++) {
      penalty += c1 * Math.abs(point[at]!) + c2 * point[at]! * point[at]!;
      gradient[at] = 2 * c2 * point[at]!;
    }
    return penalty + loss(point, gradient);
  };
  const values = [(here.value = evaluate(here))];

  while (values.length <= iterations && !((values.at(-6) ?? Infinity) - here.value < TOLERANCE * here.value)) {
    const { point, gradient } = here;
    for (let at = 0; at < size; at++) {
      const slope = gradient[at]!;
      // At zero, a weight only moves if its slope outweighs the penalty.
      downhill[at] = -slope - (point[at] === 0 ? Math.max(-c1, Math.min(c1, -slope)) : c1 * Math.sign(point[at]!));
    }
    const direction = directionOf(downhill, history);
    for (let halvings = 0; ; halvings++) {
      if (halvings > HALVINGS) return here;
      const length = 2 ** -halvings;
      let promised = 0;
      for (let at = 0; at < size; at++) {
        const moved = point[at]! + length * direction[at]!;
        next.point[at] = moved * point[at]! < 0 ? 0 : moved;
        promised += downhill[at]! * (next.point[at]! - point[at]!);
      }
      if (promised === 0) return here;
      if ((next.value = evaluate(next)) <= here.value - 1e-4 * promised) break;
    }
    const { step, change } =
      history.length < MEMORY ? { step: new Float32Array(size), change: new Float32Array(size) } : history.pop()!;
    for (let at = 0; at < size; at++) {
      step[at] = next.point[at]! - point[at]!;
      change[at] = next.gradient[at]! - gradient[at]!;
    }
    history.unshift({ step, change, product: dot(step, change) });
    [here, next] = [next, here];
    values.push(here.value);
  }
  return here;
}
