#!/usr/bin/env bash
# Installs Chirpline outside the checkout in both ways that users do, and has
# each copy run `init` and `run` in an empty folder.
#
#   scripts/check-install.sh [FOLDER]
#
# FOLDER holds archives from release.sh; without it, one is built. `go install`
# gets the last commit, not the working tree.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
os=$(go env GOHOSTOS) arch=$(go env GOHOSTARCH)

first_run() (
  cd "$(mktemp -d "$work/empty.XXXXXX")"
  "$1" version
  "$1" init
  "$1" run --quiet
  "$1" verify
  for result in model.arrow metrics.parquet dictionary.arrow features.parquet report.html; do
    [[ -s out/latest/$result ]] || { echo "$1 wrote no $result" >&2; exit 1; }
  done
)

echo "From a release archive:"
dist=${1:-$work/dist}
(($#)) || "$root/scripts/release.sh" "$dist" "$os/$arch"
(cd "$dist" && shasum -a 256 --check --quiet SHA256SUMS)
mkdir "$work/unpacked"
tar -C "$work/unpacked" --strip-components 1 -xzf "$dist"/chirpline_*_"${os}_$arch".tar.gz
first_run "$work/unpacked/chirpline"

echo "With go install:"
module=$(go list -C "$root" -m)
git init --quiet --bare --initial-branch main "$work/origin.git"
git -C "$work/origin.git" fetch --quiet --update-shallow "$root" HEAD:main
# Git is sent to the local copy and allowed no other transport.
GOBIN=$work/bin GOPRIVATE=$module GIT_ALLOW_PROTOCOL=file \
  GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$work/origin.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
  go install -C "$work" "$module/cmd/chirpline@$(git -C "$root" rev-parse HEAD)"
first_run "$work/bin/chirpline"
