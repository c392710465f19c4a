package soak

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"pillion/internal/api"
	"pillion/internal/testkit/editortest"
)

// seen is what a user had on screen: the last state of each entry, by task and id.
type seen map[string]map[int64]api.Entry

// note adds all that a sidecar has sent, and returns the entry that changed last.
func (s seen) note(e *editortest.Editor) (last api.Entry) {
	for _, message := range e.Messages() {
		var task api.Task
		var entry api.Entry
		var delta api.Delta
		switch {
		case message.Method == string(api.TaskChanged) && json.Unmarshal(message.Params, &task) == nil && s[task.ID] == nil:
			s[task.ID] = map[int64]api.Entry{}
		case message.Method == string(api.EntryChanged) && json.Unmarshal(message.Params, &entry) == nil:
			s[entry.TaskID][entry.ID], last = entry, entry
		case message.Method == string(api.EntryGrew) && json.Unmarshal(message.Params, &delta) == nil && delta.Field == api.DeltaText:
			entry = s[delta.TaskID][delta.EntryID]
			entry.Text += delta.Text
			s[delta.TaskID][delta.EntryID] = entry
		}
	}
	return last
}

// expectKept reopens each task, which no turn may be running, and looks for all that was seen of it.
func (s seen) expectKept(t *testing.T, e *editortest.Editor) (steps int) {
	t.Helper()
	for id, entries := range s {
		transcript := editortest.Request(e, api.GetTranscript, api.TaskRef{TaskID: id})
		if transcript.Task.Status == api.TaskRunning {
			t.Errorf("task %s still counts as running", id)
		}
		stored := map[int64]api.Entry{}
		for _, entry := range transcript.Entries {
			if stored[entry.ID] = entry; isOpen(entry) {
				t.Errorf("a step of a task that has ended is still open: %s", describe(entry))
			}
		}
		for _, entry := range entries {
			if steps++; !keeps(stored[entry.ID], entry) {
				t.Errorf("the user saw\n%s\nand the task now has\n%s", describe(entry), describe(stored[entry.ID]))
			}
		}
	}
	return steps
}

func isOpen(entry api.Entry) bool {
	return entry.Streaming || entry.Call != nil && (entry.Call.Status == api.CallWaiting || entry.Call.Status == api.CallRunning)
}

func keeps(stored, shown api.Entry) bool {
	switch {
	case stored.Kind != shown.Kind:
		return false
	case shown.Streaming:
		// Its last words may be lost, but an entry with no text is not drawn at all.
		return strings.HasPrefix(stored.Text, shown.Text) || stored.Text != "" && strings.HasPrefix(shown.Text, stored.Text)
	case isOpen(shown):
		return stored.Call.Title == shown.Call.Title && stored.Call.Detail == shown.Call.Detail
	case shown.Call != nil && shown.Call.OutputPath != "":
		if _, err := os.Stat(shown.Call.OutputPath); err != nil {
			return false
		}
	}
	return stored.Text == shown.Text && reflect.DeepEqual(stored.Call, shown.Call)
}

func describe(entry api.Entry) string {
	text, _ := json.Marshal(entry)
	return string(text[:min(len(text), 700)])
}
