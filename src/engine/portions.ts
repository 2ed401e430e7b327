import type { Review } from '../records/review.js';

/** Enough to fill the network's batches, and little enough that its tokens die young and stay in the processor's cache. */
const CHARACTERS = 80_000;
const REVIEWS = 1024;

/** Cuts reviews, in order, into portions of bounded size. A long review is never cut. */
export function portionsOf(reviews: Review[]): Review[][] {
  const portions: Review[][] = [];
  let characters = Infinity;
  for (const review of reviews) {
    if (characters >= CHARACTERS || portions.at(-1)?.length === REVIEWS) {
      portions.push([]);
      characters = 0;
    }
    portions.at(-1)!.push(review);
    characters += review.text?.length ?? 0;
  }
  return portions;
}
