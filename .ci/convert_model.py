"""Write a SmolLM2 checkpoint as an 8-bit GGUF file for llama.cpp, without PyTorch.

Usage: convert_model.py REPOSITORY OUTPUT
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

QUANTIZATION = gguf.GGMLQuantizationType.Q8_0
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def write_shape(writer: gguf.GGUFWriter, config: dict) -> None:
    for add, key in (
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ):
        add(config[key])


def write_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for added in tokenizer["added_tokens"]:
        kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def write_weights(writer: gguf.GGUFWriter, folder: Path, config: dict) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in sorted(safetensors.deserialize((folder / "model.safetensors").read_bytes())):
        if tensor["dtype"] != "BF16":
            sys.exit(f"{name} is {tensor['dtype']}, and only BF16 checkpoints are read.")
        weights = np.frombuffer(tensor["data"], ml_dtypes.bfloat16).astype(np.float32).reshape(tensor["shape"])
        if name.endswith(("q_proj.weight", "k_proj.weight")):
            # Rotary pairs lie half a head apart in the checkpoint, and side by side in llama.cpp.
            weights = weights[np.arange(len(weights)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1).ravel()]
        new_name = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 1:
            writer.add_tensor(new_name, weights)
        else:
            writer.add_tensor(new_name, gguf.quantize(weights, QUANTIZATION), raw_dtype=QUANTIZATION)


def main(repository: str, output: str) -> None:
    (folder,) = {Path(hf_hub_download(repository, name)).parent for name in FILES}
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    write_shape(writer, config)
    write_tokenizer(writer, folder)
    write_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
