package text

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/aymanbagabas/go-udiff/lcs"
)

// exactDiffLimit is the number of changed lines past which package lcs gives up and reports all between as changed.
const exactDiffLimit = 100

// diffLines splits a large change at the lines that stand once on each side, so that its parts stay exact.
func diffLines(before, after []string) []lcs.Diff {
	changes := lcs.DiffLines(before, after)
	if added, removed := sizeOf(changes); added+removed < exactDiffLimit {
		return changes
	}
	changes = nil
	var from anchor
	for _, to := range append(longestRun(uniqueLines(before, after)), anchor{len(before), len(after)}) {
		if old, next := before[from.before:to.before], after[from.after:to.after]; len(old)+len(next) > 0 {
			for _, c := range lcs.DiffLines(old, next) {
				changes = append(changes, lcs.Diff{
					Start: from.before + c.Start, End: from.before + c.End, ReplStart: from.after + c.ReplStart, ReplEnd: from.after + c.ReplEnd,
				})
			}
		}
		from = anchor{to.before + 1, to.after + 1}
	}
	return changes
}

// anchor is one line's index on each side.
type anchor struct{ before, after int }

func uniqueLines(before, after []string) (anchors []anchor) {
	const repeated = -1
	places := func(lines []string) map[string]int {
		found := make(map[string]int, len(lines))
		for i, line := range lines {
			if _, seen := found[line]; seen {
				i = repeated
			}
			found[line] = i
		}
		return found
	}
	inBefore, inAfter := places(before), places(after)
	for i, line := range before {
		if j, ok := inAfter[line]; ok && j != repeated && inBefore[line] != repeated {
			anchors = append(anchors, anchor{i, j})
		}
	}
	return anchors
}

// longestRun returns the most anchors that are in order on both sides.
func longestRun(anchors []anchor) []anchor {
	var tails []int // tails[n] is the anchor that ends the best run of n+1
	previous := make([]int, len(anchors))
	for i, a := range anchors {
		length, _ := slices.BinarySearchFunc(tails, a.after, func(tail, after int) int { return anchors[tail].after - after })
		if length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	run := make([]anchor, len(tails))
	for n := len(tails) - 1; n >= 0; n-- {
		if n+1 < len(tails) {
			tails[n] = previous[tails[n+1]]
		}
		run[n] = anchors[tails[n]]
	}
	return run
}

func sizeOf(changes []lcs.Diff) (added, removed int) {
	for _, change := range changes {
		added += change.ReplEnd - change.ReplStart
		removed += change.End - change.Start
	}
	return added, removed
}

// Count returns how many lines a change adds and removes.
func Count(before, after string) (added, removed int) {
	return sizeOf(diffLines(splitLines(before), splitLines(after)))
}

// FirstChange returns the number of the first line that differs.
func FirstChange(before, after string) int {
	same := 0
	for same < len(before) && same < len(after) && before[same] == after[same] {
		same++
	}
	return lineAt(after, same)
}

// Diff returns a unified diff for display, which shows carriage returns only if nothing else has changed.
// An empty name stands for a file that does not exist.
func Diff(oldName, newName, before, after string) string {
	if toLF(before) != toLF(after) {
		before, after = toLF(before), toLF(after)
	}
	old, lines := splitLines(before), splitLines(after)
	offsets := make([]int, len(old)+1)
	for i, line := range old {
		offsets[i+1] = offsets[i] + len(line)
	}
	var edits []udiff.Edit
	for _, c := range diffLines(old, lines) {
		edits = append(edits, udiff.Edit{Start: offsets[c.Start], End: offsets[c.End], New: strings.Join(lines[c.ReplStart:c.ReplEnd], "")})
	}
	// It fails only for edits that overlap.
	diff, _ := udiff.ToUnified(label("a/", oldName), label("b/", newName), before, edits, udiff.DefaultContextLines)
	return Display(diff)
}

func label(side, name string) string {
	if name == "" {
		return "/dev/null"
	}
	return side + strings.TrimPrefix(name, "/")
}
