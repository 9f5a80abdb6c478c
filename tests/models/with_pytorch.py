"""Prints the reference values that the tests hold as constants. Needs torch and transformers."""

import string

import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer
from transformers import AutoModelForSequenceClassification as Classifier
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file


def logbook(days: int) -> str:
    return " ".join(f"On day {day} the crew counted {day * 37 % 101} gulls." for day in range(days))


def entailment(premise: str, hypothesis: str) -> float:
    name = "cross-encoder/nli-deberta-v3-xsmall"
    pair = AutoTokenizer.from_pretrained(name)(premise, hypothesis, return_tensors="pt")
    return Classifier.from_pretrained(name)(**pair).logits.softmax(-1)[0, 1].item()


def perplexity(text: str) -> float:
    """Windows of 1,024 tokens, each 512 after the last."""
    name = "HuggingFaceTB/SmolLM2-135M"
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    ids = torch.tensor([model.config.bos_token_id] + AutoTokenizer.from_pretrained(name)(text).input_ids)
    nats, scored = 0.0, 1
    for start in range(0, len(ids), 512):
        window = ids[start : start + 1024]
        losses = torch.nn.functional.cross_entropy(model(window[None]).logits[0, :-1], window[1:], reduction="none")
        nats += losses[scored - start - 1 :].sum().item()
        scored = start + len(window)
        if scored == len(ids):
            break
    return torch.tensor(nats / (len(ids) - 1)).exp().item()


def colbert(query: str, passages: list[str]) -> list[float]:
    name = "colbert-ir/colbertv2.0"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name)
    projection = load_file(hf_hub_download(name, "model.safetensors"))["linear.weight"]

    def vectors(text: str, marker: str, length: int) -> tuple[list[str], torch.Tensor]:
        tokens = ["[CLS]", marker, *tokenizer.tokenize(text), "[SEP]"]
        mask = [1] * len(tokens) + [0] * (length - len(tokens))
        tokens += ["[MASK]"] * (length - len(tokens))
        ids = torch.tensor([tokenizer.convert_tokens_to_ids(tokens)])
        states = model(ids, attention_mask=torch.tensor([mask])).last_hidden_state[0]
        return tokens, torch.nn.functional.normalize(states @ projection.T, dim=1)

    _, asked = vectors(query, "[unused0]", 32)
    scores = []
    for tokens, found in (vectors(passage, "[unused1]", 0) for passage in passages):
        words = found[[token not in set(string.punctuation) for token in tokens]]
        scores.append((asked @ words.T).max(1).values.sum().item())
    return scores


with torch.no_grad():
    print("entailment", entailment(logbook(30), "The crew counted 37 gulls."), flush=True)
    print("colbert", colbert("Which port does it use?", ["It listens on port 8080, by default.", "Tea is hot."]), flush=True)
    print("perplexity", perplexity(logbook(75)))
