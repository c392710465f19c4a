#!/usr/bin/env bash
# Usage: archive.sh GOOS GOARCH. Packs the binary that `make vsix` built, with the licences, into dist/.
set -euo pipefail
cd "$(dirname "$0")/.."
export GOOS=$1 GOARCH=$2 CGO_ENABLED=0
name=pillion-$GOOS-$GOARCH
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

# The licences of most of our libraries must go with any binary that holds them.
notices() {
  local module folder file found
  {
    echo "Go $(go env GOROOT)"
    go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/pillion | sort -u
  } | while read -r module folder; do
    found=$(find "$folder/" -maxdepth 1 -type f \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' | sort)
    [ -n "$found" ] || { echo "archive.sh: $module has no licence file in $folder" >&2 && exit 1; }
    while IFS= read -r file; do
      printf '\n======== %s: %s\n\n' "$module" "${file##*/}"
      cat "$file"
    done <<<"$found"
  done
}

mkdir -p dist "$stage/$name"
install -m 755 "bin/vsix/$GOOS-$GOARCH/pillion" "$stage/$name/pillion$(go env GOEXE)"
install -m 644 LICENSE "$stage/$name"
notices >"$stage/$name/THIRD-PARTY-LICENSES"

if [ "$GOOS" = windows ]; then
  # git makes zip files, and unlike zip it is on every machine that has this clone.
  git -C "$stage" init -q
  git -C "$stage" -c core.autocrlf=false add -f "$name"
  git -C "$stage" archive --format=zip -9 "$(git -C "$stage" write-tree)" >"dist/$name.zip"
else
  COPYFILE_DISABLE=1 tar -C "$stage" --owner 0 --group 0 --numeric-owner -czf "dist/$name.tar.gz" "$name"
fi
