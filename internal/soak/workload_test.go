package soak

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	_ "modernc.org/sqlite" // the driver

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/mcptest"
	"pillion/internal/testkit/modeltest"
)

// A mark is unique to one call or message, and is left wherever that has an effect.
var markPattern = regexp.MustCompile(`mark-\d+-`)

const (
	ledgerTop = "TOP\n"
	// lastWords make the model end its turn at once; oneOfEach, after one call of each kind.
	lastWords = "That is all."
	oneOfEach = "One of each."

	settingsText = `// typed by hand
{
	"model": {"baseUrl": %q, "name": "scripted", "contextWindow": 1000000},
	"autoApprove": {"enabled": true, "mcp": true, "modes": %t, /* the rest asks */},
}
`
	serversText = `{"mcpServers": {
  // typed by hand
  "notes": {"command": %q, "args": %s, "alwaysAllow": ["add"], "timeout": %d, "unknown": [1,2]},
}}`
)

// workload is a sandbox with a model that never runs out of calls: to edit files, run commands and use a server.
type workload struct {
	*testkit.Sandbox
	t     *testing.T
	model *modeltest.Server
	notes *mcptest.Peer

	mu      sync.Mutex // guards all below
	random  *rand.Rand
	marks   int
	onReply func()
}

func newWorkload(t *testing.T, box *testkit.Sandbox) *workload {
	w := &workload{Sandbox: box, t: t, random: dice(t, "model"), onReply: func() {}}
	w.model = modeltest.New(t, w.reply)
	w.notes = mcptest.Stdio(t, mcptest.Script{Tools: append(mcptest.Tools("add", "asks"), mcptest.Tool{Name: "long", Text: "words ", Repeat: 3000})})
	w.Write(w.settingsFile(), w.settings(false))
	w.Write(w.serversFile(), w.servers(firstTimeout))
	w.Write("ledger.txt", ledgerTop+ledgerFiller())
	w.Write("ran.log", "")
	return w
}

const firstTimeout = 100

func (w *workload) settingsFile() string { return filepath.Join(w.Config, "config.json") }
func (w *workload) serversFile() string  { return filepath.Join(w.Config, "mcp.json") }

func (w *workload) settings(modes bool) string { return fmt.Sprintf(settingsText, w.model.URL, modes) }

func (w *workload) servers(timeout int) string {
	return fmt.Sprintf(serversText, w.notes.Command, testkit.JSON(w.notes.Args), timeout)
}

// ledgerFiller makes a write take several pages.
func ledgerFiller() string { return strings.Repeat("a line that no edit touches\n", 1500) }

func madeText(mark string) string { return strings.Repeat(mark+"\n", 100) }

func (w *workload) newMark() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.nextMark()
}

func (w *workload) nextMark() string {
	w.marks++
	return fmt.Sprintf("mark-%d-", w.marks)
}

func (w *workload) watchReplies(onReply func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.onReply = onReply
}

func (w *workload) reply(request modeltest.Request) modeltest.Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.onReply()
	said := request.Last().Text
	reply := modeltest.Reply{Text: "Working on it, step by step."}
	switch calls := w.possibleCalls(); {
	case strings.HasSuffix(said, oneOfEach):
		for _, next := range calls[:len(calls)-1] {
			reply.Calls = append(reply.Calls, next(w.nextMark()))
		}
	case !strings.HasSuffix(said, lastWords) && w.random.IntN(4) > 0:
		for range 1 + w.random.IntN(3) {
			reply.Calls = append(reply.Calls, pick(w.random, calls...)(w.nextMark()))
		}
	}
	return reply
}

func (w *workload) possibleCalls() []func(mark string) modeltest.Call {
	edit := func(mark string) modeltest.Call { return replace("ledger.txt", ledgerTop, mark+"\n"+ledgerTop) }
	return []func(string) modeltest.Call{
		edit, edit,
		func(mark string) modeltest.Call {
			return call("write_file", object{"path": "made/" + mark, "content": madeText(mark)})
		},
		func(mark string) modeltest.Call {
			return call("execute_command", object{"command": "echo " + mark + " >> ran.log"})
		},
		func(mark string) modeltest.Call { return useTool("notes", "add", object{"mark": mark}) },
		func(mark string) modeltest.Call { return useTool("notes", "asks", object{"mark": mark}) },
		func(mark string) modeltest.Call { return useTool("notes", "long", object{"mark": mark}) },
		func(string) modeltest.Call {
			if w.random.IntN(2) == 0 {
				return call("new_task", object{"mode": "code", "message": "Do a part."})
			}
			return call("execute_command", object{"command": "echo started; trap '' TERM; sleep 120 & wait", "background": true})
		},
	}
}

// effects counts how often each call has acted, and checks on the way that every file is whole.
func (w *workload) effects() map[string]int {
	entries, whole := strings.CutSuffix(w.Read("ledger.txt"), ledgerTop+ledgerFiller())
	if !whole || strings.Trim(markPattern.ReplaceAllString(entries, ""), "\n") != "" {
		w.t.Errorf("ledger.txt is torn: %d bytes that begin %.200q", len(entries), entries)
	}
	made, _ := filepath.Glob(w.Path("made/mark-*"))
	for _, path := range made {
		if w.Read(path) != madeText(filepath.Base(path)) {
			w.t.Errorf("%s is torn", path)
		}
	}
	counts := map[string]int{}
	for _, mark := range markPattern.FindAllString(entries+strings.Join(made, " ")+w.Read("ran.log")+received("tools/call", w.notes), -1) {
		counts[mark]++
	}
	return counts
}

// reconcile compares what happened with what the audit says, and so with what the model was told.
// It returns the number of calls that acted, and of those whose outcome is on record as unknown.
func (w *workload) reconcile() (acted, unknown int) {
	var audit []api.AuditRecord
	w.RunJSON(&audit, "audit", "--json")
	effects := w.effects()
	acted = len(effects)
	for _, record := range audit {
		mark, got := markPattern.FindString(record.Arguments), record.Call
		count, cleared := effects[mark], got.Decision == api.DecisionAllowed || got.Decision == api.DecisionApproved
		delete(effects, mark)
		switch {
		case mark == "":
		case count > 1:
			w.t.Errorf("%s acted %d times", mark, count)
		case cleared && got.Status == api.CallError && strings.Contains(got.Output, "outcome is unknown"):
			unknown++
		case (count == 1) != (cleared && got.Status == api.CallCompleted):
			w.t.Errorf("%s acted %d times, and is on record as %s and %s: %s", mark, count, got.Decision, got.Status, got.Output)
		}
	}
	if len(effects) > 0 {
		w.t.Errorf("these acted with no record: %v", effects)
	}
	expectSoundStore(w.t, w.State)
	return acted, unknown
}

func openDatabase(t *testing.T, state string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(state, "pillion.db"))
	check(t, err)
	return db
}

func expectSoundStore(t *testing.T, state string) {
	t.Helper()
	db := openDatabase(t, state)
	defer db.Close()
	var verdict string
	var dangling int
	check(t, db.QueryRow("SELECT integrity_check, (SELECT count(*) FROM pragma_foreign_key_check) FROM pragma_integrity_check").Scan(&verdict, &dangling))
	if verdict != "ok" || dangling > 0 {
		t.Errorf("the store is damaged: %s, with %d dangling rows", verdict, dangling)
	}
}

// filesUnder maps the path of each file under a folder to its text.
func filesUnder(t *testing.T, root string) map[string]string {
	t.Helper()
	files := map[string]string{}
	check(t, filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		files[filepath.ToSlash(path[len(root)+1:])] = string(text)
		return err
	}))
	return files
}
