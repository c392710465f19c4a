package tools

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"pillion/internal/store"
	"pillion/internal/workspace"
)

const (
	// maxSightedSize is the largest file that is loaded whole to note what was read. No model rewrites a larger one.
	maxSightedSize  = 1 << 20
	sightingsBucket = "file-sightings"
)

// sightings are the versions of each file that a task has read or written. They keep write_file from
// replacing edits that the model has not seen. A failure of the store is left to end the turn at its next step.
type sightings struct{ store *store.Store }

func versionOf(state workspace.State) string {
	sum := sha256.Sum256(state.Data)
	return fmt.Sprintf("%x", sum[:12])
}

func (s sightings) known(taskID, path string) (versions []string) {
	_, _ = s.store.Get(sightingsBucket, store.TaskKey(taskID, path), &versions)
	return versions
}

func (s sightings) add(taskID, path string, states ...workspace.State) {
	versions := s.known(taskID, path)
	before := len(versions)
	for _, state := range states {
		if version := versionOf(state); !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	if len(versions) > before {
		_ = s.store.Put(sightingsBucket, store.TaskKey(taskID, path), versions)
	}
}

// outdated reports whether the task knows the file, but not as it is now.
func (s sightings) outdated(taskID, path string, now workspace.State) bool {
	known := s.known(taskID, path)
	return len(known) > 0 && len(now.Data) > 0 && len(now.Data) <= maxSightedSize && !slices.Contains(known, versionOf(now))
}

// addChanges notes a task's own changes. An edit of a version that it has not seen shows it no more of that version.
func (s sightings) addChanges(taskID string, changes []workspace.Change) {
	for _, change := range changes {
		if change.After.Kind == workspace.File && !s.outdated(taskID, change.Path, change.Before) {
			s.add(taskID, change.Path, change.Before, change.After)
		}
	}
}
