/** Remembers results, and forgets them all once it holds `limit`: frequent keys come straight back. */
export function memoize<Key, Value>(
  limit: number,
  compute: (key: Key) => Value,
  own = (key: Key) => key,
): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) {
      if (known.size >= limit) known.clear();
      const kept = own(key);
      known.set(kept, (value = compute(kept)));
    }
    return value;
  };
}
