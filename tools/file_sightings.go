package tools

import (
	"crypto/sha256"
	"slices"
	"sync"

	"pillion/internal/workspace"
)

// maxSightedSize is the largest file that is loaded whole to note what was read. No model rewrites a larger one.
const maxSightedSize = 1 << 20

// sightings are the versions of each file that a task has read or written. They keep write_file from
// replacing edits that the model has not seen.
type sightings struct {
	mu       sync.Mutex
	versions map[sighted][][sha256.Size]byte
}

type sighted struct{ taskID, path string }

func (s *sightings) add(taskID, path string, states ...workspace.State) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.versions == nil {
		s.versions = map[sighted][][sha256.Size]byte{}
	}
	for _, state := range states {
		key := sighted{taskID, path}
		if version := sha256.Sum256(state.Data); !slices.Contains(s.versions[key], version) {
			s.versions[key] = append(s.versions[key], version)
		}
	}
}

// outdated reports whether the task knows the file, but not as it is now.
func (s *sightings) outdated(taskID, path string, now workspace.State) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	known := s.versions[sighted{taskID, path}]
	return len(known) > 0 && len(now.Data) > 0 && len(now.Data) <= maxSightedSize && !slices.Contains(known, sha256.Sum256(now.Data))
}

// addChanges notes a task's own changes. An edit of a version that it has not seen shows it no more of that version.
func (s *sightings) addChanges(taskID string, changes []workspace.Change) {
	for _, change := range changes {
		if change.After.Kind == workspace.File && !s.outdated(taskID, change.Path, change.Before) {
			s.add(taskID, change.Path, change.Before, change.After)
		}
	}
}
