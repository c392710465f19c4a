package soak

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
)

// killFigures add up over all homes.
type killFigures struct {
	landed                       map[string]int
	tasks, steps, acted, unknown int
	patches                      int
	slowestEnd                   time.Duration
}

func TestKillsLoseNothing(t *testing.T) {
	adoptOrphans(t)
	figures := &killFigures{landed: map[string]int{}}
	// Each home begins empty, so that kills also hit the making of the store and the first listing.
	for home := range sized(1, 40) {
		t.Run(fmt.Sprint("home", home), func(t *testing.T) {
			v := &victim{
				workload: newWorkload(t, testkit.NewSandbox(t)), figures: figures, random: dice(t, "kills"),
				unchecked: seen{}, timeouts: []int{firstTimeout},
			}
			for kill := range sized(14, 25) {
				if kill == 0 || v.random.IntN(25) == 0 {
					v.dieStarting()
				} else {
					v.dieWorking()
				}
				v.expectWholeFiles()
			}
			figures.slowestEnd = max(figures.slowestEnd, expectNoProcess(t))
			v.recover()
			expectNoProcess(t)
		})
	}
	if t.Logf("%+v", *figures); figures.acted == 0 || figures.steps == 0 || figures.patches == 0 {
		t.Error("the kills came before any work")
	}
}

// victim is one user's home, whose sidecar is killed again and again.
type victim struct {
	*workload
	figures *killFigures
	random  *rand.Rand
	// unchecked is what the user saw before the last kill, and current the task that it hit.
	unchecked seen
	current   string
	// taken are the marks of the messages that a sidecar has accepted.
	taken []string
	// timeouts are what mcp.json may hold: the last value that was confirmed, and any sent after it.
	timeouts []int
}

// moment spreads evenly over the orders of magnitude, to hit both the gap between two writes and a slow command.
func moment(random *rand.Rand, longest time.Duration) time.Duration {
	return time.Duration(float64(longest) / math.Pow(1000, random.Float64()))
}

func (v *victim) dieStarting() {
	e := editortest.Launch(v.t, v.Sandbox, editortest.Options{})
	go func() { _ = e.Call("initialize", object{"rootPath": v.Workspace}, nil) }()
	time.Sleep(time.Duration(v.random.Int64N(int64(60 * time.Millisecond))))
	e.Kill()
	v.figures.landed["starting"]++
}

// dieWorking kills a moment after the nth event: a message, a reply of the model, or an approval.
func (v *victim) dieWorking() {
	var left atomic.Int64
	left.Store(1 + v.random.Int64N(12))
	due, patchNow := make(chan struct{}), make(chan struct{}, 1)
	event := func() {
		if left.Add(-1) == 0 {
			close(due)
		}
		select {
		case patchNow <- struct{}{}:
		default:
		}
	}
	e := v.reopen(func(api.Prompt) api.Answer { event(); return api.Answer{Approved: true} })
	v.watchReplies(event)
	if v.random.IntN(4) == 0 {
		v.current = ""
	}
	var user sync.WaitGroup
	var killed atomic.Bool
	gone := make(chan struct{})
	user.Go(func() { v.expectKilled(v.converse(e, event), &killed); close(gone) })
	user.Go(func() { v.expectKilled(v.patch(e, patchNow, gone), &killed) })
	select {
	case <-due:
		time.Sleep(moment(v.random, 40*time.Millisecond))
	case <-gone:
	case <-time.After(editortest.Patience):
		defer v.t.Fatal("the task hangs")
	}
	killed.Store(true)
	e.Kill()
	user.Wait()
	v.figures.landed[phaseOf(v.unchecked.note(e))]++
}

func (v *victim) expectKilled(err error, killed *atomic.Bool) {
	if err != nil && !killed.Load() {
		v.t.Errorf("before the kill: %v", err)
	}
}

func phaseOf(last api.Entry) string {
	switch {
	case last.Streaming:
		return "streaming"
	case isOpen(last):
		return string(last.Call.Status) + " " + last.Call.Tool
	}
	return "between steps"
}

func (v *victim) reopen(answer func(api.Prompt) api.Answer) *editortest.Editor {
	e := editortest.Start(v.t, v.Sandbox, answering(answer))
	v.figures.steps += v.unchecked.expectKept(v.t, e)
	clear(v.unchecked)
	return e
}

// converse sends one message after another, until the sidecar has gone.
func (v *victim) converse(e *editortest.Editor, event func()) error {
	for {
		mark := v.newMark()
		var task api.Task
		event()
		selection := &api.Selection{StartLine: 1, EndLine: 1, Text: "selected with " + mark}
		if err := e.Call(string(api.Send), api.Message{TaskID: v.current, Text: "Go on, " + mark, Selection: selection}, &task); err != nil {
			return err
		}
		v.current, v.taken = task.ID, append(v.taken, mark)
		// This joins the turn, and answers at its end.
		if outcome := <-e.Begin(editortest.Task{TaskID: task.ID, Prompt: "And then some."}); outcome.Err != nil {
			return outcome.Err
		} else if outcome.Status != string(api.TaskCompleted) {
			v.t.Errorf("the task did not continue: %+v", outcome)
		}
	}
}

// patch changes both config files, beside the task.
func (v *victim) patch(e *editortest.Editor, now, gone <-chan struct{}) error {
	for {
		select {
		case <-now:
		case <-gone:
			return nil
		}
		next := slices.Max(v.timeouts) + 1
		v.timeouts = append(v.timeouts, next)
		if err := e.Call(string(api.SetTimeout), api.TimeoutParams{Server: "notes", Seconds: next}, nil); err != nil {
			return err
		}
		v.timeouts = []int{next}
		v.figures.patches++
		if err := e.Call(string(api.SetAutoApprove), api.Switch{Name: "modes", On: next%2 == 0}, nil); err != nil {
			return err
		}
	}
}

func (v *victim) expectWholeFiles() {
	v.effects()
	if text := v.Read(v.settingsFile()); text != v.settings(true) && text != v.settings(false) {
		v.t.Errorf("config.json is not as typed:\n%s", text)
	}
	text := v.Read(v.serversFile())
	if !slices.ContainsFunc(v.timeouts, func(timeout int) bool { return text == v.servers(timeout) }) {
		v.t.Errorf("mcp.json is not as typed with a timeout of %v:\n%s", v.timeouts, text)
	}
}

// recover continues every task, works once more in each folder, and settles the accounts.
func (v *victim) recover() {
	e := v.reopen(approve)
	v.watchReplies(func() {})
	var said strings.Builder
	for _, task := range editortest.Request(e, api.ListTasks, api.TaskQuery{}).Tasks {
		if outcome := e.Run(editortest.Task{TaskID: task.ID, Prompt: lastWords}); outcome.Status != string(api.TaskCompleted) {
			v.t.Errorf("the task did not continue: %+v", outcome)
		}
		requests := v.model.Requests()
		for _, message := range requests[len(requests)-1].Messages {
			said.WriteString(message.Text)
		}
		v.figures.tasks++
	}
	for _, mark := range v.taken {
		if texts, selections := strings.Count(said.String(), "Go on, "+mark), strings.Count(said.String(), "selected with "+mark); texts != 1 || selections != 1 {
			v.t.Errorf("the model has the message %s %d times, and its selection %d times", mark, texts, selections)
		}
	}
	e.Run(editortest.Task{Prompt: oneOfEach})
	editortest.Request(e, api.SetTimeout, api.TimeoutParams{Server: "notes", Seconds: firstTimeout - 1})
	for _, on := range []bool{true, false} {
		editortest.Request(e, api.SetAutoApprove, api.Switch{Name: "modes", On: on})
	}
	e.Quit()
	acted, unknown := v.reconcile()
	v.figures.acted, v.figures.unknown = v.figures.acted+acted, v.figures.unknown+unknown
	v.expectNoLitter()
}

func (v *victim) expectNoLitter() {
	files := filesUnder(v.t, v.Workspace)
	maps.Copy(files, filesUnder(v.t, v.Config))
	for name := range files {
		if !strings.HasPrefix(name, "made/mark-") && !slices.Contains([]string{"ledger.txt", "ran.log", "config.json", "mcp.json"}, name) {
			v.t.Errorf("%s was left behind", name)
		}
	}
}
