package soak

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/gofrs/flock"

	"pillion/internal/api"
	"pillion/internal/store"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
	"pillion/internal/testkit/mcptest"
	"pillion/internal/testkit/modeltest"
)

var keep = flag.Bool("soak.keep", false, "add a store of today's format to testdata/stores")

// keptHome is the same on every machine, since a store holds paths and hashes of them.
const keptHome = "/tmp/pillion-kept-store"

func keptStore(version int) string {
	return filepath.Join(testkit.Root(), "testdata", "stores", fmt.Sprint(version))
}

func TestEveryKeptStoreOpensWhole(t *testing.T) {
	t.Parallel()
	if *keep {
		t.Run("keep", keepTodaysStore)
	}
	for version := 1; version <= store.Version; version++ {
		t.Run(fmt.Sprint("format", version), func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join(keptStore(version), "shown.json"))
			if err != nil {
				t.Fatalf("%v; testdata/stores/README.md says how to add a store", err)
			}
			var then, now any
			check(t, json.Unmarshal(text, &then))
			check(t, json.Unmarshal([]byte(testkit.JSON(openKept(t, version))), &now))
			expectWithin(t, "shown", then, now)
		})
	}
}

// keptWorld is the kept home, with a model that has one answer for each message.
type keptWorld struct {
	*testkit.Sandbox
	model *modeltest.Server
	notes *mcptest.Peer
}

func newKeptWorld(t *testing.T, answer func(modeltest.Request) modeltest.Reply) keptWorld {
	lock := flock.New(keptHome + ".lock")
	check(t, lock.Lock())
	check(t, os.RemoveAll(keptHome))
	t.Cleanup(func() {
		defer lock.Close()
		check(t, os.RemoveAll(keptHome))
	})
	box := testkit.NewSandbox(t)
	box.State, box.Workspace = filepath.Join(keptHome, "state", "pillion"), filepath.Join(keptHome, "work")
	box.Env = append(box.Env, "XDG_STATE_HOME="+filepath.Dir(box.State))
	w := keptWorld{box, modeltest.New(t, answer), mcptest.Stdio(t, mcptest.Script{
		Tools:     append(mcptest.Tools("add", "spare"), mcptest.Tool{Name: "long", Text: "words ", Repeat: 1500}, mcptest.Tool{Name: "stall", Hold: true}),
		Resources: map[string]string{"note://first": "A note."}, Prompts: map[string]string{"sum-up": "Sum it up."},
	})}
	w.Write(keptHome+"/server.sh", fmt.Sprintf("exec '%s' '%s'\n", w.notes.Command, strings.Join(w.notes.Args, "' '")))
	w.configure(128000)
	return w
}

func (w keptWorld) configure(smallWindow int) {
	w.Configure(w.model.URL, object{
		"autoApprove": object{"enabled": true, "mcp": true},
		"profiles":    object{"small": object{"baseUrl": w.model.URL, "name": "small", "contextWindow": smallWindow}},
	})
}

// openKept reads all that a kept store holds, continues each task and undoes it, and returns what that showed.
func openKept(t *testing.T, version int) object {
	w := newKeptWorld(t, func(modeltest.Request) modeltest.Reply { return modeltest.Reply{Text: "Still here."} })
	check(t, os.CopyFS(keptHome, os.DirFS(filepath.Join(keptStore(version), "home"))))
	e := editortest.Start(t, w.Sandbox, answering(func(prompt api.Prompt) api.Answer {
		t.Errorf("the store has forgotten an answer: %s", prompt.Title)
		return api.Answer{}
	}))
	shown := object{"servers": serversShown(e)}
	for _, task := range editortest.Request(e, api.ListTasks, api.TaskQuery{}).Tasks {
		ref := api.TaskRef{TaskID: task.ID}
		view := object{
			"transcript": editortest.Request(e, api.GetTranscript, ref), "audit": editortest.Request(e, api.GetAudit, ref),
			"changes": editortest.Request(e, api.GetChanges, ref).Files,
		}
		if task.CanRedo {
			editortest.Request(e, api.Redo, ref)
			view["files after redo"] = filesUnder(t, w.Workspace)
		}
		view["status when continued"] = e.Run(editortest.Task{TaskID: task.ID, Prompt: "Are you there?"}).Status
		requests := w.model.Requests()
		view["the model gets"] = requests[len(requests)-1].Messages
		editortest.Request(e, api.Undo, api.UndoParams{TaskID: task.ID})
		view["files after undo"] = testkit.JSON(filesUnder(t, w.Workspace))
		shown[task.ID] = view
	}
	if starts := w.notes.Starts(); starts > 0 {
		t.Errorf("the store has forgotten the catalog: its server started %d times", starts)
	}
	e.Quit()
	expectSoundStore(t, w.State)
	return shown
}

func serversShown(e *editortest.Editor) object {
	servers := object{}
	for _, server := range editortest.Request(e, api.ListServers, api.TaskRef{}).Servers {
		if server.Name == "notes" {
			servers[server.Name] = object{"state": server.State, "tools": server.Tools, "resources": server.Resources, "prompts": server.Prompts}
		}
	}
	return servers
}

// expectWithin lets a later version show more fields, but not lose or change one.
func expectWithin(t *testing.T, path string, then, now any) {
	t.Helper()
	oldFields, isObject := then.(object)
	newFields, stillObject := now.(object)
	oldItems, isList := then.([]any)
	newItems, _ := now.([]any)
	switch {
	case isObject && stillObject:
		for name, value := range oldFields {
			expectWithin(t, path+"."+name, value, newFields[name])
		}
	case isList && len(oldItems) == len(newItems):
		for i := range oldItems {
			expectWithin(t, fmt.Sprintf("%s[%d]", path, i), oldItems[i], newItems[i])
		}
	case !reflect.DeepEqual(then, now):
		t.Errorf("%s was %.500s, and is now %.500s", path, testkit.JSON(then), testkit.JSON(now))
	}
}

func TestUnusableStoreIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*testing.T, *workload) (cause string){
		"newer": func(t *testing.T, w *workload) string {
			db := openDatabase(t, w.State)
			defer db.Close()
			_, err := db.Exec(fmt.Sprintf("ALTER TABLE steps RENAME TO events; PRAGMA user_version = %d", store.Version+1))
			check(t, err)
			return "update Pillion"
		},
		"not a database": func(_ *testing.T, w *workload) string {
			w.Write(filepath.Join(w.State, "pillion.db"), strings.Repeat("something else\n", 1000))
			return "not a database"
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkload(t, testkit.NewSandbox(t))
			w.RunJSON(new([]api.Task), "tasks", "--json")
			cause := spoil(t, w)
			before := filesUnder(t, w.State)
			for _, args := range [][]string{{"run", oneOfEach}, {"tasks"}, {"audit"}, {"mcp", "list"}} {
				exit := w.Run(args...)
				if contains(t, exit.Stderr, "pillion.db", cause); exit.Code != 1 {
					t.Errorf("%q: %+v", args, exit)
				}
			}
			e := editortest.Launch(t, w.Sandbox, editortest.Options{})
			contains(t, fmt.Sprint(e.Call("initialize", object{"rootPath": w.Workspace}, nil)), "pillion.db", cause)
			e.Quit()
			after := filesUnder(t, w.State)
			delete(after, "logs/pillion.log")
			if expectFiles(t, "after the refusals", after, before); len(w.model.Requests())+w.notes.Starts() > 0 {
				t.Error("something ran")
			}
		})
	}
}
