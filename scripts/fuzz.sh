#!/usr/bin/env bash
# Usage: fuzz.sh TIME [PACKAGE...]. Runs each Go fuzz target for TIME, since `go test` takes only one at once.
# Go saves an input that fails under the package's testdata/fuzz, where it becomes a plain test.
set -euo pipefail
cd "$(dirname "$0")/.."
time=$1
shift

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# fuzz FOLDER TARGET. Instrumenting openai-go takes minutes, so what imports it gets random inputs with no guidance.
fuzz() {
  local options=(-test.run '^$' -test.fuzz "^$2\$" -test.fuzztime "$time" -test.fuzzminimizetime 10s)
  if go list -deps -test "$1" | grep openai-go >/dev/null; then
    go test -c -o "$scratch/test" "$1" && (cd "$1" && "$scratch/test" "${options[@]}" -test.fuzzcachedir "$scratch")
  else
    go test "$1" "${options[@]}"
  fi
}

passed=0
failed=0
folders=$(go list -f '{{.Dir}}' "${@:-./...}")
while IFS= read -r folder; do
  targets=$(find "$folder" -maxdepth 1 -name '*_test.go' -exec sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' {} +)
  for target in $targets; do
    echo "== ${folder#"$PWD"/} $target"
    if fuzz "$folder" "$target"; then
      passed=$((passed + 1))
    else
      failed=$((failed + 1))
    fi
  done
done <<<"$folders"
echo "fuzz: $passed passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
