# The fault tests at full size, then each fuzz target. `go test ./...` runs the same tests at a small size.

.PHONY: soak soak-faults fuzz

SOAK_SEED ?= 1
# A count, since Go can report the end of a time limit as a failure.
FUZZ_RUNS ?= 20000

soak: soak-faults fuzz

soak-faults:
	go test ./internal/soak -count 1 -timeout 2h -v -soak.full -soak.seed $(SOAK_SEED)

fuzz:
	scripts/fuzz.sh $(FUZZ_RUNS)
