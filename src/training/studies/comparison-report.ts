import { basename } from 'node:path';
import * as Plot from '@observablehq/plot';
import type { DomainScores } from './comparison-scores.js';
import type { Comparison } from './comparison.js';
import { fixed, pValue, type Section } from './page.js';
import type { Ranking } from './ranking.js';
import { mean, sum } from './statistics.js';
import { PAPER_THRESHOLDS } from './tasks.js';

const DOMAINS = { in: 'in domain', out: 'out of domain' };
const ALPHA = 0.05;
const [BLUE, ORANGE, GREY] = ['#1f6fb5', '#d9730d', '#8a9097'];

/** One row for each system, in the order given. */
function rowsPlot(systems: string[], x: Plot.ScaleOptions, marks: Plot.Markish[]): Plot.PlotOptions {
  const marginLeft = 24 + 7 * Math.max(...systems.map(({ length }) => length));
  const y: Plot.ScaleOptions = { type: 'band', domain: systems, label: null };
  const height = 50 + 26 * systems.length;
  return { width: marginLeft + 440, height, marginLeft, marginBottom: 40, x: { grid: true, ...x }, y, marks };
}

function scoreSection({ domain, expected, systems }: DomainScores, isBio: boolean, title: string): Section {
  const groups = Object.keys(expected);
  const others = isBio ? ['macro'] : ['exact', ...PAPER_THRESHOLDS];
  const names = systems.map(({ system }) => system);
  const blocks = systems.flatMap(({ system, blocks }) => blocks.map((f1) => ({ system, f1 })));
  const marks = [
    Plot.barX(systems, { y: 'system', x: 'f1', fill: domain === 'in' ? BLUE : ORANGE, fillOpacity: 0.4 }),
    Plot.dot(blocks, { y: 'system', x: 'f1', r: 2.5, fill: 'currentColor', fillOpacity: 0.6 }),
  ];
  return {
    title,
    note: isBio
      ? 'An entity is right if its type and both its ends are. Precision, recall and F1 are over all entities, as conlleval gives them; macro F1 is the mean over the types.'
      : 'Two conditions overlap if they share half of their joint words. Scores are means over the languages, at the threshold that each run chose on its own validation texts; the last three columns are overlap F1 at fixed thresholds.',
    tables: [
      {
        columns: [
          'system',
          'precision',
          'recall',
          isBio ? 'F1' : 'overlap F1',
          ...others.map((name) => (PAPER_THRESHOLDS.includes(name) ? `at ${name}` : `${name} F1`)),
        ],
        rows: systems.map((own) => [
          own.system,
          ...[own.precision, own.recall, own.f1, ...others.map((name) => own.others[name])].map((score) =>
            fixed(score, 3),
          ),
        ]),
      },
      {
        caption: `Precision / recall / F1 by ${isBio ? 'type' : 'language'} (labelled spans)`,
        columns: ['system', ...groups.map((group) => `${group} (${expected[group]})`)],
        rows: systems.map((own) => [
          own.system,
          ...groups
            .map((group) => own.groups[group]!)
            .map(({ precision, recall, f1 }) => [precision, recall, f1].map((score) => fixed(score)).join(' / ')),
        ]),
      },
    ],
    figures: [
      {
        caption: `F1, with a dot for each ${isBio ? 'fold' : 'language in each fold'}`,
        plot: rowsPlot(names, { domain: [0, 1], label: 'F1' }, marks),
      },
    ],
  };
}

function rankingSection({ blocks, friedman, systems }: Ranking, title: string): Section {
  const isWorse = ({ p }: Ranking['systems'][number]) => p !== null && p <= ALPHA;
  const fill = (own: Ranking['systems'][number]) => (isWorse(own) ? GREY : BLUE);
  const rows = systems.map((own) => {
    const verdict = own.p === null ? '' : isWorse(own) ? 'yes' : 'not shown';
    return [own.system, fixed(own.rank), fixed(own.z), pValue(own.p), verdict];
  });
  const axis = { domain: [1, systems.length], label: 'mean rank', ticks: systems.length - 1, inset: 8 };
  return {
    title,
    note: `Each system is compared with the best by its mean rank, and p is adjusted by Hommel's procedure. Folds share training texts, so p is on the low side; with few blocks, only wide gaps can show.`,
    tables: [
      {
        caption: `${blocks} blocks; Friedman's statistic ${fixed(friedman.statistic)}, p ${pValue(friedman.p)}`,
        columns: ['system', 'mean rank', 'z', 'p', `worse at ${ALPHA}`],
        rows,
      },
    ],
    figures: [
      {
        caption: 'Mean rank; grey is significantly worse than the best',
        plot: rowsPlot(
          systems.map(({ system }) => system),
          axis,
          [Plot.dot(systems, { y: 'system', x: 'rank', r: 5, fill })],
        ),
      },
    ],
  };
}

function generalisation(within: DomainScores, without: DomainScores): Section {
  const pairs = within.systems.map(({ system, f1 }) => ({
    system,
    in: f1,
    out: without.systems.find((own) => own.system === system)!.f1,
  }));
  const marks = [
    Plot.link(pairs, { y: 'system', x1: 'in', x2: 'out', stroke: GREY }),
    Plot.dot(pairs, { y: 'system', x: 'in', r: 5, fill: BLUE }),
    Plot.dot(pairs, { y: 'system', x: 'out', r: 5, fill: ORANGE }),
  ];
  const rows = pairs.map((own) => [own.system, ...[own.in, own.out, own.out - own.in].map((f1) => fixed(f1, 3))]);
  return {
    title: 'Generalisability',
    note: 'The F1 of the same trained models, on texts like those they learnt from and on texts from elsewhere.',
    tables: [{ columns: ['system', DOMAINS.in, DOMAINS.out, 'change'], rows }],
    figures: [
      {
        caption: 'In domain (blue) and out of domain (orange)',
        plot: rowsPlot(
          pairs.map(({ system }) => system),
          { domain: [0, 1], label: 'F1' },
          marks,
        ),
      },
    ],
  };
}

function cost({ runs, folds }: Comparison): Section {
  const tested = sum(folds.map((fold) => fold.in + fold.out));
  const rows = [...new Set(runs.map(({ system }) => system))].map((system) => {
    const own = runs.filter((run) => run.system === system).map(({ seconds }) => seconds);
    return [
      system,
      fixed(mean(own.map(({ training }) => training)), 1),
      fixed(tested / sum(own.map(({ testing }) => testing)), 0),
    ];
  });
  return {
    title: 'Cost',
    note: 'In processor time. Testing includes the scoring, so serving is faster.',
    tables: [
      { columns: ['system', 'seconds to train a fold', 'texts tested a second'], rows },
      {
        columns: ['fold', 'training texts', DOMAINS.in, DOMAINS.out],
        rows: folds.map((fold, at) => [at + 1, fold.training, fold.in, fold.out]),
      },
    ],
  };
}

export function describeDesign({ design, texts, folds }: Comparison, sharedSettings: string[]): string {
  const names = (files: string[]) => files.map((file) => basename(file)).join(', ');
  const split = `${design.folds}-fold cross-validation${design.holdOutTopics ? ' with whole topics held out' : ''}`;
  return [
    `${texts.used < texts.read ? `A random ${texts.used} of the ${texts.read}` : texts.read} texts in ${names(design.files)}.`,
    design.inDomain.length
      ? `Tested on ${names(design.inDomain)}.`
      : `${split}${folds.length < design.folds ? `, stopped after fold ${folds.length}` : ''}.`,
    design.outOfDomain.length ? `Out of domain: ${names(design.outOfDomain)}.` : [],
    sharedSettings.length ? `Settings for all systems: ${sharedSettings.join(', ')}.` : [],
    `Seed ${design.seed}.`,
  ]
    .flat()
    .join(' ');
}

export function comparisonSections(comparison: Comparison, domains: DomainScores[], isBio: boolean): Section[] {
  const [within, without] = domains;
  const sections = domains.flatMap((scores) => {
    const where = without || scores.domain === 'out' ? ` ${DOMAINS[scores.domain]}` : '';
    const ranking = scores.ranking ? [rankingSection(scores.ranking, `Ranking${where}`)] : [];
    return [scoreSection(scores, isBio, `Scores${where}`), ...ranking];
  });
  return [...(within && without ? [generalisation(within, without)] : []), ...sections, cost(comparison)];
}
