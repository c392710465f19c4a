package undo

import (
	"os"
	"path/filepath"
	"strings"

	"pillion/internal/store"
	"pillion/internal/workspace"
)

// going holds the entries that will be gone by the time that anything is written, by their paths in lower case.
type going map[string][]goingEntry

type goingEntry struct {
	path string
	kind workspace.Kind
}

func (g going) add(path string, kind workspace.Kind) {
	key := strings.ToLower(path)
	g[key] = append(g[key], goingEntry{path, kind})
}

// madeBy returns what taking back records will remove.
func madeBy(records []store.Change) going {
	made := going{}
	first, last := ends(records)
	for path, state := range last {
		if state.Kind == workspace.Link || state.Kind != workspace.Absent && first[path].Kind == workspace.Absent {
			made.add(path, state.Kind)
		}
	}
	return made
}

// hides reports whether what answers to path now does so only by way of one of the entries: through a link above
// it, or under a name in another case, which macOS and Windows take for the same.
func (g going) hides(path string) bool {
	for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
		for _, entry := range g[strings.ToLower(above)] {
			if entry.path == above && above != path && entry.kind == workspace.Link || entry.path != above && standsIn(entry.path, above) {
				return true
			}
		}
	}
	return false
}

// standsIn reports whether an entry has this very name on disk, and answers to the other one too.
func standsIn(name, other string) bool {
	own, ownErr := os.Lstat(name)
	found, err := os.Lstat(other)
	return ownErr == nil && err == nil && os.SameFile(own, found) && workspace.Real(other) != other
}
