package soak

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
	"pillion/internal/testkit/modeltest"
)

// An undo changes many files, so a kill can stop it half way. A second one must finish the job, and
// a redo after it must bring back all of the task's work, not only what the second undo took.
func TestKilledUndoCanBeFinished(t *testing.T) {
	t.Parallel()
	halfDone := 0
	for round := 0; halfDone < sized(2, 50); round++ {
		if round == 1000 || t.Failed() {
			t.Fatalf("gave up with %d undos stopped half way", halfDone)
		}
		t.Run(fmt.Sprint("round", round), func(t *testing.T) {
			box := testkit.NewSandbox(t)
			box.Configure(modeltest.New(t, modeltest.Script(changeManyFiles(box), modeltest.Reply{Text: "Done."})).URL, nil)
			before := filesUnder(t, box.Workspace)
			e := editortest.Start(t, box, answering(approve))
			task := e.Run(editortest.Task{Prompt: "Change them."}).TaskID
			after := filesUnder(t, box.Workspace)

			go func() { _ = e.Call(string(api.Undo), api.UndoParams{TaskID: task}, nil) }()
			awaitRemoval(t, box.Path(pick(dice(t, "file"), "made0", "made2", "moved1", "moved3")))
			e.Kill()
			if maps.Equal(filesUnder(t, box.Workspace), before) {
				return // The undo was quicker.
			}
			halfDone++

			e = editortest.Start(t, box, answering(func(prompt api.Prompt) api.Answer {
				t.Errorf("nobody else changed a file, but the user is asked: %s", prompt.Title)
				return api.Answer{}
			}))
			editortest.Request(e, api.Undo, api.UndoParams{TaskID: task})
			expectFiles(t, "after the second undo", filesUnder(t, box.Workspace), before)
			editortest.Request(e, api.Redo, api.TaskRef{TaskID: task})
			expectFiles(t, "after redo", filesUnder(t, box.Workspace), after)
		})
	}
}

func changeManyFiles(box *testkit.Sandbox) (reply modeltest.Reply) {
	for i := range 4 {
		name := func(stem string) string { return fmt.Sprint(stem, i) }
		for _, stem := range []string{"edited", "deleted", "source"} {
			box.Write(name(stem), "the user's "+name(stem)+"\n")
		}
		reply.Calls = append(reply.Calls,
			replace(name("edited"), "user's", "model's"),
			call("delete_file", object{"path": name("deleted")}),
			call("move_file", object{"path": name("source"), "new_path": name("moved")}),
			call("write_file", object{"path": name("made"), "content": "new\n"}))
	}
	return reply
}

// awaitRemoval spins, since a whole undo is quicker than a sleep.
func awaitRemoval(t *testing.T, path string) {
	for began := time.Now(); time.Since(began) < editortest.Patience; {
		if _, err := os.Lstat(path); err != nil {
			return
		}
	}
	t.Fatalf("%s stays", path)
}

func expectFiles(t *testing.T, when string, got, want map[string]string) {
	t.Helper()
	if len(got) != len(want) {
		t.Errorf("%s, the files are %v", when, slices.Sorted(maps.Keys(got)))
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if text := got[name]; text != want[name] {
			t.Errorf("%s, %s holds %.80q in place of %.80q", when, name, text, want[name])
		}
	}
}
