#!/usr/bin/env bash
# Fetch what the tests marked `model` need, unless it is there: llama.cpp, and SmolLM2-135M-Instruct as a GGUF file.
# Needs micromamba and python3. Everything goes in $MODEL_CACHE.
set -euo pipefail

cache="${MODEL_CACHE:-$HOME/.cache/glee-mcp-model}"
weights="$cache/smollm2-135m-instruct.gguf"
mkdir -p "$cache"

if ! "$cache/llama/bin/llama-server" --version >/dev/null 2>&1; then
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install llama.cpp. Install it, and run this again." >&2
        exit 2
    fi
    rm -rf "$cache/llama"
    micromamba create --yes --quiet --prefix "$cache/llama" --override-channels --channel conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f "$weights" ]; then
    tools="$(mktemp -d)"
    trap 'rm -rf "$tools"' EXIT
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check 'gguf>=0.19,<1' huggingface_hub ml_dtypes safetensors
    "$tools/bin/python" "$(dirname "$0")/convert_model.py" HuggingFaceTB/SmolLM2-135M-Instruct "$weights.part"
    mv "$weights.part" "$weights"
fi

echo "The test model is in $cache" >&2
