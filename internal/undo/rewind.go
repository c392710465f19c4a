package undo

import (
	"maps"
	"slices"

	"pillion/internal/store"
	"pillion/internal/text"
	"pillion/internal/workspace"
)

// states are entries by path, in memory.
type states map[string]workspace.State

// pathsOf returns the paths that a change touches.
func pathsOf(change store.Change) []string {
	if change.MovedFrom != "" {
		return []string{change.Path, change.MovedFrom}
	}
	return []string{change.Path}
}

// ends returns each path as the first change found it, and as the last left it.
func ends(changes []store.Change) (first, last states) {
	first, last = states{}, states{}
	note := func(path string, before, after workspace.State) {
		if _, seen := first[path]; !seen {
			first[path] = before
		}
		last[path] = after
	}
	for _, change := range changes {
		note(change.Path, restored(change.Before), restored(change.After))
		if change.MovedFrom != "" {
			note(change.MovedFrom, restored(change.After), workspace.State{})
		}
	}
	return first, last
}

// groups splits changes into those of one file each, following it through its moves.
func groups(changes []store.Change) [][]store.Change {
	joined := map[string]string{}
	leader := func(path string) string {
		for joined[path] != "" {
			path = joined[path]
		}
		return path
	}
	for _, change := range changes {
		if to, from := leader(change.Path), leader(change.MovedFrom); from != "" && from != to {
			joined[from] = to
		}
	}
	byLeader := map[string][]store.Change{}
	for _, change := range changes {
		byLeader[leader(change.Path)] = append(byLeader[leader(change.Path)], change)
	}
	var all [][]store.Change
	for _, path := range slices.Sorted(maps.Keys(byLeader)) {
		all = append(all, byLeader[path])
	}
	return all
}

// rewind returns now without one group's changes, and with all that anyone else changed between and after them.
// If that cannot be, clean is false and the others' changes give way where they must.
func rewind(now states, changes []store.Change) (then states, clean bool) {
	if first, _ := ends(changes); maps.EqualFunc(first, now, workspace.State.Identical) {
		return now, true
	}
	then, clean = maps.Clone(now), true
	for _, change := range slices.Backward(changes) {
		if change.MovedFrom != "" {
			clean = then.moveBack(change) && clean
			continue
		}
		state, fits := takeBack(then[change.Path], restored(change.Before), restored(change.After))
		then[change.Path], clean = state, clean && fits
	}
	return then, clean
}

// moveBack carries later edits of the moved file along.
func (s states) moveBack(change store.Change) (clean bool) {
	moved, source := s[change.Path], s[change.MovedFrom]
	switch {
	case moved.Kind != workspace.Absent:
		s[change.MovedFrom], s[change.Path] = moved, workspace.State{}
		return source.Kind == workspace.Absent || source.Same(moved)
	case source.Kind == workspace.Absent:
		s[change.MovedFrom] = restored(change.After)
		return false
	}
	return true
}

func takeBack(now, before, after workspace.State) (then workspace.State, clean bool) {
	if now.Kind == before.Kind && now.Kind == after.Kind && now.Mode == after.Mode {
		now.Mode = before.Mode
	}
	switch {
	case now.Same(before):
		return now, true
	case now.Kind != workspace.File || before.Kind != workspace.File || after.Kind != workspace.File:
		return before, now.Same(after)
	case now.Same(after):
		now.Data = before.Data
		return now, true
	}
	mine, format, err := text.Decode(now.Data)
	base, _, baseErr := text.Decode(after.Data)
	theirs, _, theirErr := text.Decode(before.Data)
	if err != nil || baseErr != nil || theirErr != nil {
		return before, false
	}
	merged, clean := text.Merge(base, mine, theirs)
	now.Data = format.Encode(merged)
	return now, clean
}
