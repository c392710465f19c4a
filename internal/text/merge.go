package text

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// side is one changed version in a merge.
type side struct {
	lines   []string
	changes []lcs.Diff
	// growth is how many lines the changes taken so far have added.
	growth int
}

func newSide(base []string, content string) *side {
	lines := splitLines(content)
	return &side{lines: lines, changes: diffLines(base, lines)}
}

// take consumes the next change if it belongs to the region of base from start to end, and returns the region's
// new end. Changes that only touch stay apart, unless one inserts there, which leaves their order in doubt.
func (s *side) take(start, end int) (int, bool) {
	if len(s.changes) == 0 {
		return end, false
	}
	next := s.changes[0]
	if next.Start > end || next.Start == end && start < end && next.Start < next.End {
		return end, false
	}
	s.changes = s.changes[1:]
	s.growth += next.ReplEnd - next.ReplStart - (next.End - next.Start)
	return max(end, next.End), true
}

// Merge combines the changes that mine and theirs each made to base. Where they conflict, theirs stands and clean is false.
func Merge(base, mine, theirs string) (merged string, clean bool) {
	if toLF(mine) != mine && toLF(base) == base || toLF(mine) == mine && toLF(base) != base {
		// A conversion of the line endings is no change of every line.
		base, theirs = withEndings(mine, 0, len(mine), toLF(base)), withEndings(mine, 0, len(mine), toLF(theirs))
	}
	lines := splitLines(base)
	a, b := newSide(lines, mine), newSide(lines, theirs)
	var result strings.Builder
	clean = true
	done := 0
	for len(a.changes)+len(b.changes) > 0 {
		start, end, fromA, fromB := nextRegion(a, b)
		old := strings.Join(lines[start:end], "")
		if fromB == old {
			fromB = fromA
		}
		clean = clean && (fromA == old || fromA == fromB)
		result.WriteString(strings.Join(lines[done:start], "") + fromB)
		done = end
	}
	return result.String() + strings.Join(lines[done:], ""), clean
}

// nextRegion consumes the first group of changes that overlap, and returns its lines in base and its text on each side.
func nextRegion(a, b *side) (start, end int, fromA, fromB string) {
	if len(b.changes) == 0 || len(a.changes) > 0 && a.changes[0].Start < b.changes[0].Start {
		start = a.changes[0].Start
	} else {
		start = b.changes[0].Start
	}
	startA, startB := start+a.growth, start+b.growth
	end = start
	for tookA, tookB := true, true; tookA || tookB; {
		end, tookA = a.take(start, end)
		end, tookB = b.take(start, end)
	}
	return start, end, strings.Join(a.lines[startA:end+a.growth], ""), strings.Join(b.lines[startB:end+b.growth], "")
}
