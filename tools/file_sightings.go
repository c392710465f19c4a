package tools

import (
	"crypto/sha256"
	"fmt"

	"pillion/internal/store"
	"pillion/internal/workspace"
)

const (
	// maxSightedSize is the largest file that is loaded whole to note what was read. No model rewrites a larger one.
	maxSightedSize  = 1 << 20
	sightingsBucket = "file-sightings"
)

// sightings keep write_file from replacing edits that the model has not seen.
// A failure of the store is left to end the turn at its next step.
type sightings struct{ store *store.Store }

// sighting is what a task knows of one file. Its JSON form is part of the store's format.
type sighting struct {
	// Version is the one that it last read or wrote.
	Version string `json:"version"`
	// Reading is a newer one, of which it has read the lines up to Through.
	Reading string `json:"reading,omitempty"`
	Through int    `json:"through,omitempty"`
}

func versionOf(state workspace.State) string {
	sum := sha256.Sum256(state.Data)
	return fmt.Sprintf("%x", sum[:12])
}

func (s sighting) outdated(now workspace.State) bool {
	return s.Version != "" && len(now.Data) > 0 && len(now.Data) <= maxSightedSize && s.Version != versionOf(now)
}

func (s sightings) of(taskID, path string) (known sighting) {
	_, _ = s.store.Get(sightingsBucket, store.TaskKey(taskID, path), &known)
	return known
}

func (s sightings) set(taskID, path string, known sighting) {
	_ = s.store.Put(sightingsBucket, store.TaskKey(taskID, path), known)
}

// addPage notes a read. A file that has changed counts as seen again only once all of it has been read.
func (s sightings) addPage(taskID, path string, state workspace.State, page *filePage) {
	known, version := s.of(taskID, path), versionOf(state)
	if known == (sighting{Version: version}) {
		return
	}
	if known.Reading != version {
		known.Reading, known.Through = version, 0
	}
	if page.first <= known.Through+1 {
		known.Through = max(known.Through, page.shown)
	}
	if !known.outdated(state) || known.Through >= page.total {
		known = sighting{Version: version}
	}
	s.set(taskID, path, known)
}

// addChanges notes a task's own changes. An edit or a move of a version that it has not seen shows it no more of that.
func (s sightings) addChanges(taskID string, changes []workspace.Change) {
	for _, change := range changes {
		if change.After.Kind != workspace.File {
			continue
		}
		source, before := change.Path, change.Before
		if change.From != "" {
			source, before = change.From, change.After
		}
		known := s.of(taskID, source)
		if !known.outdated(before) {
			known = sighting{Version: versionOf(change.After)}
		}
		s.set(taskID, change.Path, known)
	}
}
