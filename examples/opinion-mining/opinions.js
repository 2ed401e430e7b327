import vader from 'vader-sentiment';

/** "Even if it rains" and "thanks to the strap" leave their statement true in general. */
const limits = (condition) => condition.kind !== 'CONCESSIVE' && condition.kind !== 'CAUSAL';

/** A sentence as statements, each with the conditions that limit it. No statement holds a condition's words. */
function statementsOf(characters, sentence, conditions) {
  function wordsOf(span, leftOut) {
    const isKept = (at) => !leftOut.some(({ start, end }) => start <= at && at < end);
    const words = characters.slice(span.start, span.end).map((char, at) => (isKept(span.start + at) ? char : ' '));
    return words
      .join('')
      .replace(/\s+/g, ' ')
      .replace(/^[ ,;:]*((but|and) )?|[ ,;:.]*$/gi, '');
  }

  const consequents = new Map(conditions.flatMap(({ consequent: span }) => (span ? [[span.text, span]] : [])));
  const attached = [...consequents].map(([text, span]) => ({
    text: wordsOf(span, conditions),
    limits: conditions.filter((condition) => limits(condition) && condition.consequent?.text === text),
  }));
  // What is left holds in general, unless a condition came without its consequent.
  const rest = {
    text: wordsOf(sentence, [...conditions, ...consequents.values()]),
    limits: conditions.filter((condition) => limits(condition) && !condition.consequent),
  };
  return [...attached, rest];
}

/** The positive and negative statements of one annotated review. VADER's lexicon is English. */
export function opinionsOf(review) {
  if (review.status !== 'OK' || review.language !== 'en') return [];
  // Offsets count code points, and JavaScript's strings count UTF-16 units.
  const characters = Array.from(review.text);
  return review.sentences
    .flatMap((sentence, index) => {
      const conditions = review.conditions.filter((condition) => condition.sentence === index);
      return statementsOf(characters, sentence, conditions);
    })
    .flatMap(({ text, limits }) => {
      const { compound } = vader.SentimentIntensityAnalyzer.polarity_scores(text);
      const polarity = compound > 0 ? 'positive' : 'negative';
      return Math.abs(compound) < 0.05 ? [] : [{ text, polarity, limits: limits.map((limit) => limit.text) }];
    });
}

/** For each product, the opinions that hold in general, then those that hold only under a condition. */
export function report(reviews, productField) {
  const products = new Map();
  for (const review of reviews) {
    const product = review.fields[productField] ?? '(no product)';
    for (const opinion of opinionsOf(review)) {
      if (!products.has(product)) products.set(product, { 'In general': [], 'Only under a condition': [] });
      const { text, polarity, limits } = opinion;
      const line = [`    ${text}: ${polarity}`, ...limits].join(', ');
      products.get(product)[limits.length > 0 ? 'Only under a condition' : 'In general'].push(line);
    }
  }
  return [...products.keys()]
    .sort()
    .flatMap((product) => [
      product,
      ...Object.entries(products.get(product)).flatMap(([name, lines]) => (lines[0] ? [`  ${name}`, ...lines] : [])),
    ])
    .map((line) => line.replace(/\p{Cc}/gu, ' '))
    .join('\n');
}
