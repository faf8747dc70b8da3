# shellcheck shell=bash
# Source this with a folder, to make that Julia's depot. It leaves ~/.julia alone,
# and its empty registry keeps Pkg from downloading the General one.
mkdir -p "$1/registries/Empty"
cat >"$1/registries/Empty/Registry.toml" <<'TOML'
name = "Empty"
uuid = "6f1d8f0e-52a4-4b5e-9d0b-3c7a1e2f4a68"
repo = ""

[packages]
TOML
export JULIA_DEPOT_PATH=$1: JULIA_PKG_OFFLINE=true JULIA_PKG_SERVER=
