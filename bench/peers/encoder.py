"""The encoder of a model folder under PyTorch eager, in length-sorted batches. Prints sentences a second.

It gets sentences already split, and runs no heads and writes no records. Its weights are random, which costs the same.
"""
import gzip
import json
import sys
import time
from pathlib import Path

import torch
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel

folder, file, device = sys.argv[1:]
with gzip.open(Path(folder, "weights.safetensors.gz")) as weights:
    header = json.loads(weights.read(int.from_bytes(weights.read(8), "little")))
encoder = json.loads(header["__metadata__"]["config"])["encoder"]
shape = encoder["transformer"]

tokenizer = Tokenizer(models.Unigram([tuple(piece) for piece in encoder["vocabulary"]], unk_id=3))
tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), normalizers.Lowercase()])
tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
tokenizer.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)])
tokenizer.enable_truncation(shape["positions"])
config = BertConfig(
    vocab_size=shape["pieces"],
    hidden_size=shape["width"],
    num_hidden_layers=shape["layers"],
    num_attention_heads=shape["heads"],
    intermediate_size=shape["inner"],
)
dtype, budget = (torch.float32, 1024) if device == "cpu" else (torch.float16, 32768)
model = BertModel(config, add_pooling_layer=False).eval().to(device, dtype)


@torch.inference_mode()
def encode(texts):
    rows = sorted((encoding.ids for encoding in tokenizer.encode_batch_fast(texts)), key=len, reverse=True)
    start = 0
    while start < len(rows):
        width = len(rows[start])
        batch = rows[start : start + max(1, budget // width)]
        ids = torch.tensor([row + [1] * (width - len(row)) for row in batch], device=device)
        states = model(ids, attention_mask=ids != 1).last_hidden_state
        start += len(batch)
    states.cpu()  # Waits for a GPU to finish.


texts = [json.loads(line)["text"] for line in open(file, encoding="utf-8")]
encode(texts[: len(texts) // 20 + 1])
started = time.perf_counter()
encode(texts)
print(len(texts) / (time.perf_counter() - started))
