#!/usr/bin/env bash
# Builds release archives and their checksums.
#
#   scripts/release.sh [FOLDER [OS/ARCH...]]
#
# FOLDER defaults to dist, the targets to all six, and VERSION to git's name
# for the commit.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:-$root/dist}"
dist=$(cd "${1:-$root/dist}" && pwd)
targets=("${@:2}")
((${#targets[@]})) || targets=({linux,darwin,windows}/{amd64,arm64})
version=${VERSION:-$(git -C "$root" describe --tags --always --dirty)}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

archives=()
for target in "${targets[@]}"; do
  os=${target%/*} arch=${target#*/}
  name=chirpline_${version}_${os}_${arch}
  mkdir "$work/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -C "$root" -trimpath \
    -ldflags "-s -w -X main.release=$version" -o "$work/$name/" ./cmd/chirpline
  cp -R "$root"/{LICENSE,README.md,pipeline.yaml,docs} "$work/$name/"
  if [[ $os == windows ]]; then
    archive=$name.zip
    rm -f "$dist/$archive"
    (cd "$work" && zip -qr "$dist/$archive" "$name")
  else
    archive=$name.tar.gz
    tar -C "$work" -czf "$dist/$archive" "$name"
  fi
  archives+=("$archive")
  echo "$dist/$archive"
done
(cd "$dist" && shasum -a 256 "${archives[@]}" >SHA256SUMS)
