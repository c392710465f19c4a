package soak

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
	"pillion/internal/testkit/modeltest"
)

const (
	namespaceVariable = "SOAK_OWN_MOUNTS"
	page              = 4096
)

// asUser starts a process in a namespace of its own, where it has this id. Only 0 has any privilege there.
func asUser(id int, more uintptr) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | more,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: id, HostID: os.Getgid(), Size: 1}},
	}
}

// TestDisks runs itself again in a mount namespace, where it can make small disks without touching the machine's.
func TestDisks(t *testing.T) {
	t.Parallel()
	if os.Getenv(namespaceVariable) != "" {
		t.Run("state fills up", stateFillsUp)
		t.Run("state is full from the start", stateIsFull)
		t.Run("workspace and config are full", userFilesAreFull)
		t.Run("state is read-only", stateIsReadOnly)
		return
	}
	self, err := os.Executable()
	check(t, err)
	again := exec.Command(self, "-test.run=^TestDisks$", "-test.v", fmt.Sprint("-soak.full=", *full), fmt.Sprint("-soak.seed=", *seed))
	again.Env, again.SysProcAttr = append(os.Environ(), namespaceVariable+"=1"), asUser(0, syscall.CLONE_NEWNS)
	output, err := again.CombinedOutput()
	if barred := again.Process == nil || strings.Contains(string(output), "--- SKIP"); barred && os.Getenv("CI") == "" {
		t.Skipf("this system allows no mounts in a user namespace: %v", err)
	} else if t.Logf("%s", output); err != nil || barred {
		t.Errorf("in the namespace: %v", err)
	}
}

// disk is a folder with a file system of its own.
type disk struct {
	t    *testing.T
	path string
}

func mountDisk(t *testing.T, path string) disk {
	check(t, os.MkdirAll(path, 0o700))
	if err := syscall.Mount("tmpfs", path, "tmpfs", 0, "size=32m,mode=700"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { check(t, syscall.Unmount(path, syscall.MNT_DETACH)) })
	return disk{t, path}
}

// leave resizes the disk so that it has room for this many more pages.
func (d disk) leave(pages int) {
	// A size of 0 would mean no limit.
	check(d.t, os.WriteFile(filepath.Join(d.path, "ballast"), []byte("x"), 0o600))
	var usage syscall.Statfs_t
	check(d.t, syscall.Statfs(d.path, &usage))
	d.remount(0, fmt.Sprint("nr_blocks=", int(usage.Blocks-usage.Bfree)+pages))
}

func (d disk) makeRoom() { d.remount(0, "size=32m") }

func (d disk) remount(flags uintptr, options string) {
	check(d.t, syscall.Mount("tmpfs", d.path, "tmpfs", syscall.MS_REMOUNT|flags, options))
}

// expectClear wants an error to say where the trouble is, and what it is or what to do.
func expectClear(t *testing.T, text, place string, causes ...string) {
	t.Helper()
	for _, cause := range causes {
		if strings.Contains(text, place) && strings.Contains(text, cause) && !strings.Contains(text, "goroutine") {
			return
		}
	}
	t.Errorf("this does not name %s and one of %q: %s", place, causes, text)
}

func expectFull(t *testing.T, text, place string) {
	t.Helper()
	expectClear(t, text, place, "has room", "no space left")
}

// The disk runs out at a different write each time.
func stateFillsUp(t *testing.T) {
	random, acted, unknown := dice(t, "room"), 0, 0
	for round := range sized(5, 100) {
		t.Run(fmt.Sprint("round", round), func(t *testing.T) {
			w := newWorkload(t, testkit.NewSandbox(t))
			state := mountDisk(t, w.State)
			e := editortest.Start(t, w.Sandbox, answering(approve))
			task := e.Run(editortest.Task{Prompt: lastWords}).TaskID
			state.leave(random.IntN(200))
			expectFull(t, workUntilFailure(e, task), w.State)

			if random.IntN(2) == 0 {
				e.Kill()
				state.makeRoom()
				e = editortest.Start(t, w.Sandbox, answering(approve))
			}
			state.makeRoom()
			if outcome := e.Run(editortest.Task{TaskID: task, Prompt: lastWords}); outcome.Status != string(api.TaskCompleted) {
				t.Errorf("with room again: %+v", outcome)
			}
			e.Quit()
			more, moreUnknown := w.reconcile()
			acted, unknown = acted+more, unknown+moreUnknown
		})
	}
	t.Logf("%d calls acted; the outcome of %d is on record as unknown", acted, unknown)
}

func workUntilFailure(e *editortest.Editor, task string) (message string) {
	for range 100 {
		if outcome := <-e.Begin(editortest.Task{TaskID: task, Prompt: "Go on."}); outcome.Err != nil {
			return outcome.Err.Error()
		} else if outcome.Status == string(api.TaskFailed) {
			return outcome.Text
		}
	}
	return "no turn failed"
}

// With little room, the store is made only in part, and must be finished later.
func stateIsFull(t *testing.T) {
	for pages := 0; pages < 32; pages += sized(9, 1) {
		t.Run(fmt.Sprint("pages", pages), func(t *testing.T) {
			w := newWorkload(t, testkit.NewSandbox(t))
			state := mountDisk(t, w.State)
			state.leave(pages)
			exit := w.Run("run", oneOfEach)
			if expectFull(t, exit.Stderr, w.State); exit.Code != 1 {
				t.Errorf("%+v", exit)
			}
			state.makeRoom()
			if exit := w.Run("run", lastWords); exit.Code != 0 {
				t.Errorf("with room again: %+v", exit)
			}
			w.reconcile()
		})
	}
}

func userFilesAreFull(t *testing.T) {
	box := testkit.NewSandbox(t)
	workspace, config := mountDisk(t, box.Workspace), mountDisk(t, box.Config)
	longer := strings.Repeat("longer ", 3*page)
	model := modeltest.New(t, modeltest.Script(
		calling(replace("plain", "old", longer)), calling(replace("linked", "old", longer)),
		calling(call("write_file", object{"path": "new", "content": longer})), modeltest.Reply{Text: "It is full."},
	))
	box.Configure(model.URL, nil)
	box.Write("plain", "the old text\n")
	box.Write("linked", "the old text\n")
	check(t, os.Link(box.Path("linked"), box.Path("its other name")))
	workspace.leave(1)
	config.leave(0)
	files, settings := filesUnder(t, box.Workspace), filesUnder(t, box.Config)

	e := editortest.Start(t, box, answering(approve))
	e.Run(editortest.Task{Prompt: "Write."})
	for i, name := range []string{"plain", "linked", "new"} {
		expectFull(t, model.Requests()[i+1].Last().Text, name)
	}
	expectFull(t, fmt.Sprint(e.Call(string(api.SetAutoApprove), api.Switch{Name: "edit", On: true}, nil)), "config.json")
	expectFiles(t, "on a full disk", filesUnder(t, box.Workspace), files)
	expectFiles(t, "on a full disk", filesUnder(t, box.Config), settings)
}

func stateIsReadOnly(t *testing.T) {
	lockOut := func(t *testing.T, folder string) {
		check(t, filepath.WalkDir(folder, func(path string, _ os.DirEntry, err error) error { return errors.Join(err, os.Chmod(path, 0o500)) }))
	}
	for name, bar := range map[string]func(*testing.T, disk){
		"by its mount": func(_ *testing.T, state disk) { state.remount(syscall.MS_RDONLY, "") },
		"by its modes": func(t *testing.T, state disk) { lockOut(t, state.path) },
	} {
		for _, used := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s, used %t", name, used), func(t *testing.T) {
				w := newWorkload(t, testkit.NewSandbox(t))
				state := mountDisk(t, w.State)
				if used && w.Run("run", lastWords).Code != 0 {
					t.Fatal("the first run failed")
				}
				bar(t, state)
				requests, starts := len(w.model.Requests()), w.notes.Starts()
				run := w.Command("run", oneOfEach)
				run.SysProcAttr = asUser(1000, 0) // Modes mean nothing to root.
				output, _ := run.CombinedOutput()
				expectClear(t, string(output), w.State, "writable")
				if run.ProcessState.ExitCode() != 1 || len(w.model.Requests()) > requests || w.notes.Starts() > starts || len(w.effects()) > 0 {
					t.Errorf("something ran, or the exit was not 1: %v", run.ProcessState)
				}
			})
		}
	}
}
