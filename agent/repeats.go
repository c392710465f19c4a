package agent

import (
	"slices"

	"pillion/internal/api"
	"pillion/internal/store"
)

// maxRepeats is the number of rounds in which one call may fail, with no success between, before the turn stops.
const maxRepeats = 4

type verdict int

const (
	carryOn verdict = iota
	warn
	giveUp
)

// failures counts the rounds in which each call has failed since any call last succeeded.
// A test that fails again after an edit is therefore no repeat.
type failures map[[2]string]int

func (f *failures) note(results []store.Step) verdict {
	if *f == nil || slices.ContainsFunc(results, func(step store.Step) bool { return step.Call.Status == api.CallCompleted }) {
		*f = failures{}
	}
	most, seen := 0, map[[2]string]bool{}
	for _, step := range results {
		if key := [2]string{step.Call.Tool, step.Call.Arguments}; step.Call.Status != api.CallCompleted && !seen[key] {
			seen[key] = true
			(*f)[key]++
			most = max(most, (*f)[key])
		}
	}
	switch most {
	case maxRepeats:
		return giveUp
	case maxRepeats - 1:
		return warn
	}
	return carryOn
}
