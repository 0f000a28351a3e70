#!/usr/bin/env bash
# Run pytest, with these arguments, on this checkout and Windows Python under Wine.
# Needs Debian, micromamba and uv. Wine's prefix, Python and its packages go in $WINE_CACHE, and are reused.
set -euo pipefail
cd "$(dirname "$0")/.."

cache="${WINE_CACHE:-$HOME/.cache/glee-mcp-wine}"
export WINEPREFIX="$cache/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe,winemenubuilder.exe=" LC_ALL=C.UTF-8
mkdir -p "$cache"

windows_path() { printf 'Z:%s' "${1//\//\\}"; }
# Windows Python does not start under Wine if a standard stream is a file.
piped() { : | "$@" 2>&1 | cat; }

if ! command -v wine >/dev/null || ! command -v x86_64-w64-mingw32-gcc >/dev/null; then
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
        wine wine64 gcc-mingw-w64-x86-64-win32 >/dev/null
fi

export WINEPATH="$(windows_path "$cache/python/Library/bin")"
if [ ! -f "$cache/ready" ]; then
    rm -rf "$WINEPREFIX" "$cache/python"
    piped wine wineboot --init
    piped wine winecfg -v win10
    # Wheels built from Rust need ProcessPrng, which Wine 8 lacks.
    x86_64-w64-mingw32-gcc -shared -x c - -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" <<'C'
unsigned char SystemFunction036(void *buffer, unsigned long size);
__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) { return SystemFunction036(buffer, size); }
C
    micromamba create --yes --quiet --prefix "$cache/python" --platform win-64 \
        --override-channels --channel conda-forge python=3.11
    touch "$cache/ready"
fi

packages="$cache/python/Lib/site-packages"
uv pip install --quiet --target "$packages" --python-platform x86_64-pc-windows-msvc --python-version 3.11 \
    --constraints constraints.txt --exact --editable ".[test,langchain]" gepa tomli-w  # not all of [train]: numpy needs a newer Wine
windows_path "$PWD" >"$packages/checkout.pth"  # uv has written the path as Linux spells it

# pytest's bytecode holds its file's path, so the two systems must not share it.
unset PYTHONPATH PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX="$(windows_path "$cache/bytecode")"
piped wine "$cache/python/python.exe" -m pytest -p no:cacheprovider "$@"
