"""spaCy's default CPU span tagger (`ner`, no word vectors), one model a language."""
import json
import random
import sys
from collections import defaultdict
from pathlib import Path

# spaCy imports PyTorch if it is installed, which takes seconds, and this pipeline does not use it.
sys.modules["torch"] = None

import spacy
from spacy.training import Example

BATCH_WORDS = 4000


def train(records, folder):
    """A short fit to Proviso's own output, so that the tagger emits a realistic number of spans."""
    for language in {record["language"] for record in records}:
        nlp = spacy.blank(language)
        nlp.add_pipe("sentencizer")
        nlp.add_pipe("ner")
        examples = []
        for record in (r for r in records if r["language"] == language):
            doc = nlp.make_doc(record["text"])
            spans = (doc.char_span(c["start"], c["end"], c["kind"] or "UNKNOWN") for c in record["conditions"])
            doc.ents = [span for span in spans if span]
            examples.append(Example(nlp.make_doc(record["text"]), doc))
        nlp.initialize(lambda: examples)
        random.Random(1).shuffle(examples)
        for batch in spacy.util.minibatch(examples, 16):
            nlp.update(batch)
        Path(folder).mkdir(exist_ok=True)
        nlp.to_disk(Path(folder, language))


def load(folder):
    return {path.name: spacy.load(path) for path in Path(folder).iterdir()}


def describe(review, doc):
    sentences = list(doc.sents)
    position = {sentence.start: index for index, sentence in enumerate(sentences)}
    return {
        **review,
        "status": "OK",
        "sentences": [{"start": s.start_char, "end": s.end_char} for s in sentences],
        "conditions": [
            {"start": e.start_char, "end": e.end_char, "text": e.text, "kind": e.label_, "connective": None,
             "score": 1.0, "consequent": None, "sentence": position[e.sent.start]}
            for e in doc.ents
        ],
    }


def annotate(models, reviews):
    """One record for each review, in order."""
    by_language = defaultdict(list)
    for index, review in enumerate(reviews):
        by_language[review["language"]].append(index)
    records = [None] * len(reviews)
    for language, indices in by_language.items():
        texts = [reviews[index]["text"] for index in indices]
        batch_size = max(1, BATCH_WORDS * 5 * len(texts) // sum(map(len, texts)))
        for index, doc in zip(indices, models[language].pipe(texts, batch_size=batch_size)):
            records[index] = describe(reviews[index], doc)
    return records


if __name__ == "__main__":
    command, folder, file = sys.argv[1:]
    with open(file, encoding="utf-8") as lines:
        if command == "train":
            train([json.loads(line) for line in lines], folder)
        else:
            models = load(folder)
            for batch in spacy.util.minibatch(map(json.loads, lines), 2000):
                sys.stdout.writelines(json.dumps(r, ensure_ascii=False) + "\n" for r in annotate(models, batch))
