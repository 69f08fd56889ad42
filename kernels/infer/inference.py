"""Usage: inference.py check|batches CONFIG

Says whether the framework is there, and runs static batches in it. The driver judges what this prints.
"""

from __future__ import annotations

import itertools
import json
import os
import random
import resource
import sys
import time
from collections.abc import Iterator
from importlib import import_module, metadata, util
from typing import Any

Config = dict[str, Any]
Progress = tuple[int, int, int, Any]  # a sequence's index, prompt tokens, generated tokens and finish reason


def memory_in_use(device_type: str, devices: list[Any]) -> int:
    """Bytes on the fullest device, or 0 where PyTorch cannot ask."""
    if device_type == "cpu":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    module = getattr(sys.modules.get("torch"), device_type, None)
    if module is None or not module.is_available():
        return 0
    return max(int(total - free) for free, total in map(module.mem_get_info, devices))


def sampling(config: Config) -> Config:
    return {key: config[key] for key in ("temperature", "top_p", "top_k") if key in config}


class VllmWorker:
    """vLLM mixes this into its workers, which are other processes."""

    device: Any

    def shakedown_memory(self) -> int:
        return memory_in_use(self.device.type, [self.device])


class Vllm:
    def __init__(self, config: Config) -> None:
        vllm = import_module("vllm")
        arguments = {
            "max_model_len": config["max_seq_len"],
            "max_num_seqs": config["static_batch_size"],
            "tensor_parallel_size": config["parallel"]["tp"],
            "pipeline_parallel_size": config["parallel"]["pp"],
            "worker_extension_cls": "inference.VllmWorker",
        }
        self.llm = vllm.LLM(model=config["model_path"], **arguments | config["engine_args"])
        self.tokenizer = self.llm.get_tokenizer()
        self.sampling = vllm.SamplingParams(
            max_tokens=config["output_token_num"], ignore_eos=config["ignore_eos"], **sampling(config)
        )

    def generate(self, batch: int, prompts: list[list[int]]) -> Iterator[Progress]:
        engine = self.llm.llm_engine
        indices = {f"{batch}-{index}": index for index in range(len(prompts))}
        for name, index in indices.items():
            engine.add_request(name, {"type": "token", "prompt_token_ids": prompts[index]}, self.sampling)
        while engine.has_unfinished_requests():
            for output in engine.step():
                reply = output.outputs[0]
                yield (
                    indices[output.request_id],
                    len(output.prompt_token_ids),
                    len(reply.token_ids),
                    reply.finish_reason,
                )

    def memory(self) -> int:
        return int(max(self.llm.collective_rpc("shakedown_memory")))


class InfiniLm:
    BLOCK = 256

    def __init__(self, config: Config) -> None:
        self.config, self.api = config, import_module("infinilm.llm")
        size, length = config["static_batch_size"], config["prompt_token_num"] + config["output_token_num"]
        arguments = {
            "device": config["device_type"],
            "tensor_parallel_size": config["parallel"]["tp"],
            "max_batch_size": size,
            "max_cache_len": config["max_seq_len"],
            "cache_type": "paged" if size > 1 else "static",  # the static one takes one sequence at a time
            "attn_backend": "paged-attn" if size > 1 else "default",
            "block_size": self.BLOCK,
            "num_blocks": size * (length // self.BLOCK + 2),
            "weight_load_mode": "sync",  # MetaX has no other
        }
        llm = self.api.LLM(model_path=config["model_path"], **arguments | sampling(config) | config["engine_args"])
        self.engine, self.tokenizer = llm.engine, llm.engine.tokenizer
        self.sampling = self.api.SamplingParams(
            max_tokens=config["output_token_num"], ignore_eos=config["ignore_eos"], **sampling(config)
        )

    def generate(self, batch: int, prompts: list[list[int]]) -> Iterator[Progress]:
        running = {}
        for index, prompt in enumerate(prompts):
            running[index] = self.api.InferenceRequest(
                request_id=f"{batch}-{index}", prompt_token_ids=prompt, sampling_params=self.sampling
            )
            self.engine.add_request(running[index])
        worked = True
        while running and worked:
            worked, _ = self.engine.step()
            for index, request in list(running.items()):
                reason = running.pop(index).finish_reason.value if request.is_finished() else None
                yield index, request.get_prompt_length(), request.get_num_generated_tokens(), reason

    def memory(self) -> int:
        return memory_in_use(self.config["device_type"], list(range(self.config["devices"])))


def make_prompts(tokenizer: Any, config: Config) -> Iterator[list[int]]:
    """Ordinary tokens at random. No first token comes again before all have been used."""
    chance = random.Random(config["seed"])
    tokens = sorted(set(range(tokenizer.vocab_size)) - set(tokenizer.all_special_ids))
    chance.shuffle(tokens)
    for first in itertools.cycle(tokens):
        yield [first, *chance.choices(tokens, k=config["prompt_token_num"] - 1)]


def run_batches(config: Config) -> Config:
    engine = Vllm(config) if config["framework"] == "vllm" else InfiniLm(config)
    prompts, warmup = make_prompts(engine.tokenizer, config), config["warmup_iterations"]
    batches, memory, count = [], 0, warmup + config["measured_iterations"]
    for number in range(count):
        batch = list(itertools.islice(prompts, config["static_batch_size"]))
        sequences: list[Config] = [{} for _ in batch]
        start = time.perf_counter()
        for index, prompt_tokens, tokens, reason in engine.generate(number, batch):
            now, sequence = time.perf_counter() - start, sequences[index]
            sequence.update(last=now, prompt_tokens=prompt_tokens, tokens=tokens, finish_reason=reason)
            if tokens:
                sequence.setdefault("first", now)
        batches.append(sequences)
        memory = max(memory, engine.memory())
        print(f"progress: {number + 1} of {count} batches", file=sys.stderr, flush=True)
    return {"warmup": batches[:warmup], "measured": batches[warmup:], "memory": memory}


def check(config: Config) -> Config:
    """Has `missing` if the framework cannot run on the entry's platform."""
    name, wanted = config["framework"], config.get("device_type")
    if not util.find_spec(name):
        return {"missing": f"has no package {name}"}
    if "problem" in config or not wanted:
        return {}
    try:
        package = import_module(name)
        found = import_module("vllm.platforms").current_platform.device_type if name == "vllm" else wanted
    except ImportError as error:
        return {"missing": f"cannot import {name} ({error})"}
    if found != wanted:
        return {"missing": f"has a {name} that would run on {found or 'no device'} and not on {wanted}"}
    return {"version": getattr(package, "__version__", None) or installed_version(name), "ready": True}


def installed_version(name: str) -> str | None:
    return next((found.version for found in metadata.distributions(name=name)), None)


def main() -> None:
    task, config = sys.argv[1], json.loads(sys.argv[2])
    with os.fdopen(os.dup(1), "w") as output:
        os.dup2(2, 1)  # the frameworks log to standard output
        answer = check(config)
        if task == "batches" and answer.get("ready"):
            answer |= run_batches(config)
        output.write("\n" + json.dumps(answer) + "\n")


if __name__ == "__main__":
    main()
