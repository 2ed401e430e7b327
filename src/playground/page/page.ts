import type { Annotation, Condition, ModelInfo } from '../../mining/annotation.js';

type Result = Annotation & { text: string; model: ModelInfo };

const EXAMPLES = {
  English:
    'The flash is horrible when used indoors, but the lens is good enough for amateurs. The strap feels solid. If you shoot a lot of video, the battery will not last the day.',
  Español:
    'La habitación es muy ruidosa si da a la calle. El desayuno es excelente. Cuando llueve, la terraza no se puede usar.',
  Français:
    "Le son est excellent quand on reste près du téléphone. Le casque est léger. Si vous portez des lunettes, il fait mal au bout d'une heure.",
  Italiano:
    'La batteria dura poco se usi il navigatore. Lo schermo è nitido. Quando fa caldo, il telefono si spegne da solo.',
};

const byId = <Found extends HTMLElement>(id: string) => document.getElementById(id) as Found;
const text = byId<HTMLTextAreaElement>('text');
const model = byId<HTMLSelectElement>('model');
const language = byId<HTMLSelectElement>('language');
const threshold = byId<HTMLInputElement>('threshold');

/** Strings become text nodes: nothing from a review is ever parsed as markup. */
function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** The text, cut wherever a condition or a consequent starts or ends. */
function markUp({ text, conditions }: Result): HTMLElement[] {
  const characters = [...text];
  const roles = characters.map(() => '');
  for (const { consequent } of conditions) if (consequent) roles.fill('consequent', consequent.start, consequent.end);
  for (const { start, end } of conditions) roles.fill('condition', start, end);
  const cuts = [...roles.keys()].filter((position) => roles[position] !== roles[position - 1]);
  return cuts.map((start, next) =>
    element('span', { className: roles[start]! }, characters.slice(start, cuts[next + 1]).join('')),
  );
}

function row({ text, kind, score, consequent }: Condition): HTMLElement {
  return element(
    'tr',
    {},
    element('td', {}, element('span', { className: 'condition' }, text)),
    element('td', {}, kind?.toLowerCase() ?? '–'),
    element('td', {}, element('meter', { value: score }), element('span', {}, score.toFixed(2))),
    element('td', {}, consequent ? element('span', { className: 'consequent' }, consequent.text) : '–'),
  );
}

function summarise({ status, language, sentences, conditions }: Result): string {
  if (status === 'NO_TEXT') return 'Type or paste a review.';
  if (status === 'UNSUPPORTED_LANGUAGE') return 'Not looked at: this is not English, Spanish, French or Italian.';
  const count = (items: unknown[], noun: string) => `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
  const found = `${count(conditions, 'condition')} in ${count(sentences, 'sentence')}`;
  return language ? `${found}, ${new Intl.DisplayNames('en', { type: 'language' }).of(language)}` : found;
}

function show(outcome: Result | { error: string }): void {
  const result = 'error' in outcome ? undefined : outcome;
  byId('summary').textContent = 'error' in outcome ? outcome.error : summarise(outcome);
  byId('summary').className = result ? '' : 'error';
  byId('marked').replaceChildren(...(result ? markUp(result) : []));
  byId('conditions').replaceChildren(...(result?.conditions.map(row) ?? []));
  byId('table').hidden = !result?.conditions.length;
  byId('json').textContent = JSON.stringify(outcome, null, 2);
  if (result) byId('threshold-value').textContent = threshold.value = result.model.threshold.toFixed(2);
}

/** Until the slider is moved, each model uses its own threshold. */
let chosenThreshold: number | undefined;
let asking = false;

const question = () =>
  JSON.stringify({
    text: text.value,
    language: language.value || null,
    model: model.value,
    threshold: chosenThreshold,
  });

/** One request at a time; an answer to a question that has since changed is not shown. */
async function refresh(): Promise<void> {
  if (asking) return;
  asking = true;
  byId('result').ariaBusy = 'true';
  const body = question();
  const outcome = await fetch('annotate', { method: 'POST', headers: { 'content-type': 'application/json' }, body })
    .then((response) => response.json() as Promise<Result | { error: string }>)
    .catch(() => ({ error: 'No answer. Is proviso playground still running?' }));
  asking = false;
  if (body !== question()) return refresh();
  show(outcome);
  byId('result').ariaBusy = 'false';
}

threshold.addEventListener('input', () => (chosenThreshold = threshold.valueAsNumber));
model.addEventListener('input', () => (chosenThreshold = undefined));
document.addEventListener('input', () => void refresh());
for (const [name, example] of Object.entries(EXAMPLES)) {
  const onclick = () => {
    text.value = example;
    language.value = '';
    void refresh();
  };
  byId('examples').append(element('button', { onclick }, name));
}

const models = (await (await fetch('models')).json()) as string[];
model.append(...models.map((name) => new Option(name, name)));
text.value ||= EXAMPLES.English;
await refresh();
