/**
 * The best projective tree with one root, by Eisner's algorithm. `scores[dependent * length + head]` scores an arc,
 * and the diagonal scores a token as the root. Returns each token's head, -1 for the root.
 */
export function bestTree(scores: Float32Array, length: number): number[] {
  // Cell [head, end] of `closed` is a head with all its descendants as far as `end`; of `open`, one with an arc to `end`.
  const chart = () => ({ score: new Float64Array(length * length), split: new Int32Array(length * length) });
  const [open, closed] = [chart(), chart()];

  function close(head: number, end: number): void {
    const step = Math.sign(end - head);
    let best = -Infinity;
    for (let child = head + step; child !== end + step; child += step) {
      const score = open.score[head * length + child]! + closed.score[child * length + end]!;
      if (score <= best) continue;
      best = score;
      closed.split[head * length + end] = child;
    }
    closed.score[head * length + end] = best;
  }

  for (let width = 1; width < length; width++) {
    for (let left = 0, right = width; right < length; left++, right++) {
      const [rightward, leftward] = [left * length + right, right * length + left];
      let best = -Infinity;
      for (let split = left; split < right; split++) {
        const score = closed.score[left * length + split]! + closed.score[right * length + split + 1]!;
        if (score <= best) continue;
        best = score;
        open.split[rightward] = split;
      }
      open.score[rightward] = best + scores[leftward]!;
      open.score[leftward] = best + scores[rightward]!;
      close(left, right);
      close(right, left);
    }
  }

  const heads = new Array<number>(length).fill(-1);
  function descend(head: number, end: number): void {
    if (head === end) return;
    const child = closed.split[head * length + end]!;
    const [left, right] = [Math.min(head, child), Math.max(head, child)];
    const split = open.split[left * length + right]!;
    heads[child] = head;
    descend(left, split);
    descend(right, split + 1);
    descend(child, end);
  }
  const asRoot = heads.map(
    (_, at) => scores[at * length + at]! + closed.score[at * length]! + closed.score[at * length + length - 1]!,
  );
  const root = asRoot.indexOf(Math.max(...asRoot));
  descend(root, 0);
  descend(root, length - 1);
  return heads;
}
