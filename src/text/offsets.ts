/** Converts UTF-16 indices of `text` to code points. */
export function codePointOffsets(text: string): (index: number) => number {
  if (!/[\ud800-\udbff]/.test(text)) return (index) => index;
  const points = new Int32Array(text.length + 1);
  let index = 0;
  let point = 0;
  for (const character of text) {
    point++;
    for (let unit = 0; unit < character.length; unit++) points[++index] = point;
  }
  return (at) => points[at]!;
}
