#!/usr/bin/env bash
# Usage: fuzz.sh RUNS [PACKAGE...]. Gives each Go fuzz target RUNS inputs, since `go test` takes only one at once.
# Go saves an input that fails under the package's testdata/fuzz, where it becomes a plain test.
set -euo pipefail
cd "$(dirname "$0")/.."
runs=$1
shift

passed=0
failed=0
folders=$(go list -f '{{.Dir}}' "${@:-./...}")
while IFS= read -r folder; do
  targets=$(find "$folder" -maxdepth 1 -name '*_test.go' -exec sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\)(.*/\1/p' {} +)
  for target in $targets; do
    echo "== ${folder#"$PWD"/} $target"
    if go test "$folder" -run '^$' -fuzz "^$target\$" -fuzztime "${runs}x" -fuzzminimizetime 10s; then
      passed=$((passed + 1))
    else
      failed=$((failed + 1))
    fi
  done
done <<<"$folders"
echo "fuzz: $passed passed, $failed failed"
[ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
