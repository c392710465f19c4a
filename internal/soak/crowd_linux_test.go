package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"pillion/internal/api"
	"pillion/internal/chat"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
	"pillion/internal/testkit/mcptest"
	"pillion/internal/testkit/modeltest"
)

const (
	windows, localServers = 8, 4
	// Each window runs this many tasks at once, which share its servers.
	lanes        = 2
	callsInRound = 4
	roundsInTask = 5
	settleWord   = "Settle"
	// An idle HTTP connection more or less is no leak.
	spareGoroutines, spareDescriptors = 12, 6
)

// crowd is one home that many windows share, with good and bad servers.
type crowd struct {
	*testkit.Sandbox
	t     *testing.T
	peers map[string]*mcptest.Peer
	// budget is the number of calls that the model may still make.
	budget, marks atomic.Int64

	mu      sync.Mutex // guards all below
	random  *rand.Rand
	results map[string]int
}

type window struct {
	*editortest.Editor
	name, stderr string
	timeout      int
}

func TestCrowdSharesOneHome(t *testing.T) {
	adoptOrphans(t)
	c := newCrowd(t)
	all := make([]*window, windows)
	for i := range all {
		all[i] = c.open(fmt.Sprint("window", i))
	}
	calls, began := sized(400, 10000), time.Now()
	early := c.work(all, calls/5)
	late := c.work(all, calls-calls/5)
	t.Logf("%d calls in %s: %v", c.marks.Load(), time.Since(began).Round(time.Second), c.results)
	c.expectOnceAndInPlace(all)

	fresh := c.open("fresh")
	c.settle(fresh)
	baseline, _ := fresh.goroutines(t)
	for i, w := range all {
		count, creators := w.goroutines(t)
		t.Logf("%s: %+v after a fifth, %+v at the end; %d goroutines, where a fresh one has %d", w.name, early[i], late[i], count, baseline)
		if count > baseline+spareGoroutines {
			t.Errorf("%s has %d goroutines, and a fresh sidecar %d: %v", w.name, count, baseline, creators)
		}
		// A short run ends before the heap and SQLite's cache have their working size.
		grew := *full && late[i].kilobytes > early[i].kilobytes*5/4+2048
		if grew || late[i].descriptors > early[i].descriptors+spareDescriptors {
			t.Errorf("%s grew from %+v to %+v", w.name, early[i], late[i])
		}
	}
	expectNoProcess(t)
	expectSoundStore(t, c.State)
}

func newCrowd(t *testing.T) *crowd {
	c := &crowd{Sandbox: testkit.NewSandbox(t), t: t, random: dice(t, "calls"), results: map[string]int{}}
	echo := mcptest.Tool{Name: "echo"}
	crashes := mcptest.Script{Tools: []mcptest.Tool{echo, {Name: "crash", Crash: true}}}
	c.peers = map[string]*mcptest.Peer{
		"steady": mcptest.Stdio(t, mcptest.Script{Tools: []mcptest.Tool{echo}}),
		"babbler": mcptest.Stdio(t, mcptest.Script{
			Stdout: "a banner\n{\"level\":\"info\"}\n" + `{"jsonrpc":"2.0","id":"nobody's","result":{}}` + "\n", Stderr: strings.Repeat("noise ", 200000),
			Tools: []mcptest.Tool{
				{Name: "echo", Progress: []string{"one", "two"}}, {Name: "announce", Announce: true},
				{Name: "flood", Text: "words ", Repeat: 20000}, {Name: "nonsense", Result: `{"content":[{"type":"?"},7]}`},
			},
		}),
		"crasher": mcptest.Stdio(t, crashes),
		"remote":  mcptest.HTTP(t, crashes),
		"sleeper": mcptest.Stdio(t, mcptest.Script{Tools: []mcptest.Tool{echo}, Ignore: []string{"tools/call"}}),
	}
	entries := object{}
	for name, peer := range c.peers {
		entries[name] = peer.Entry("alwaysAllow", []string{"*"})
	}
	entries["sleeper"] = c.peers["sleeper"].Entry("timeout", 1)
	for i := range windows {
		entries[fmt.Sprint("window", i)] = object{"command": "never-started", "disabled": true}
	}
	c.Servers(entries)
	c.Configure(modeltest.New(t, c.reply).URL, object{"autoApprove": object{"enabled": true, "mcp": true}})
	// A first task waits only briefly for catalogs.
	for name := range c.peers {
		testkit.Eventually(t, name+" is listed", func() bool { return c.Run("mcp", "test", name).Code == 0 })
	}
	return c
}

func (c *crowd) open(name string) *window {
	stderr, err := os.Create(filepath.Join(c.Home, name+".stderr"))
	check(c.t, err)
	c.t.Cleanup(func() { stderr.Close() })
	options := answering(approve)
	options.Stderr = stderr
	return &window{Editor: editortest.Start(c.t, c.Sandbox, options), name: name, stderr: stderr.Name()}
}

// work has all windows make calls and change the config, and then measures each at rest.
func (c *crowd) work(all []*window, calls int) []footprint {
	c.budget.Store(int64(calls))
	var working sync.WaitGroup
	for _, w := range all {
		for lane := range lanes {
			working.Go(func() {
				for tasks := 1; c.budget.Load() > 0 && !c.t.Failed(); tasks++ {
					c.runTask(w, lane == 1 && tasks%3 == 1)
					if lane == 0 {
						w.timeout++
						c.ask(w, string(api.SetTimeout), api.TimeoutParams{Server: w.name, Seconds: w.timeout}, nil)
					}
				}
			})
		}
	}
	working.Wait()
	for _, w := range all {
		working.Go(func() { c.settle(w) })
	}
	working.Wait()
	footprints := make([]footprint, len(all))
	for i, w := range all {
		testkit.Eventually(c.t, w.name+" has no process but its servers and their watchdogs", func() bool {
			footprints[i] = footprintOf(c.t, w.Process.Process.Pid)
			return footprints[i].children <= 2*localServers
		})
	}
	return footprints
}

func (c *crowd) ask(w *window, method string, params, result any) {
	if err := w.Call(method, params, result); err != nil {
		c.t.Errorf("%s, %s: %v", w.name, method, err)
	}
}

// runTask runs one task. An impatient user stops it in the middle.
func (c *crowd) runTask(w *window, impatient bool) {
	var task api.Task
	c.ask(w, string(api.NewTask), api.TaskChoice{}, &task)
	run := w.Begin(editortest.Task{TaskID: task.ID, Prompt: w.name + "/" + task.ID})
	if impatient {
		c.mu.Lock()
		patience := moment(c.random, 2*time.Second)
		c.mu.Unlock()
		stop := time.AfterFunc(patience, func() { _ = w.Call(string(api.Stop), api.TaskRef{TaskID: task.ID}, nil) })
		defer stop.Stop()
	}
	outcome := <-run
	if completed := outcome.Text == "Done with "+w.name+"/"+task.ID; !completed && (!impatient || outcome.Status != string(api.TaskStopped)) {
		c.t.Errorf("%s: %+v", w.name, outcome)
	}
}

// settle leaves a window with every server running, so that two measurements can be compared.
func (c *crowd) settle(w *window) {
	if outcome := <-w.Begin(editortest.Task{Prompt: settleWord}); outcome.Status != string(api.TaskCompleted) {
		c.t.Errorf("%s: %+v", w.name, outcome)
	}
}

func (c *crowd) reply(request modeltest.Request) modeltest.Reply {
	c.mu.Lock()
	defer c.mu.Unlock()
	owner, rounds := request.Messages[0].Text, c.checkResults(request.Messages)
	var reply modeltest.Reply
	add := func(server, tool string) {
		reply.Calls = append(reply.Calls, useTool(server, tool, object{"mark": fmt.Sprintf("mark-%d-", c.marks.Add(1)), "owner": owner}))
	}
	switch {
	case owner == settleWord && rounds == 0:
		for _, server := range []string{"crasher", "remote", "steady", "babbler", "sleeper", "sleeper"} {
			add(server, "echo")
		}
	case owner != settleWord && rounds < roundsInTask && c.budget.Add(-callsInRound) > -callsInRound:
		for range callsInRound {
			add(c.nextTool())
		}
	default:
		reply.Text = "Done with " + owner
	}
	return reply
}

func (c *crowd) nextTool() (server, tool string) {
	switch roll := c.random.IntN(100); {
	case roll < 2:
		return "sleeper", "echo"
	case roll < 7:
		return pick(c.random, "crasher", "remote"), "crash"
	case roll < 17:
		return "babbler", pick(c.random, "announce", "flood", "nonsense")
	}
	return pick(c.random, "steady", "babbler", "crasher", "remote"), "echo"
}

// checkResults holds each result of the last round against its call, and returns the number of rounds so far.
func (c *crowd) checkResults(messages []chat.Message) (rounds int) {
	var calls []chat.Call
	for _, message := range messages {
		if message.Role == chat.Assistant {
			calls, rounds = message.Calls, rounds+1
		}
	}
	for i, made := range calls {
		result, mark := messages[len(messages)-len(calls)+i].Text, markPattern.FindString(made.Arguments)
		target := regexp.MustCompile(`"server_name":"(\w+)","tool_name":"(\w+)"`).FindStringSubmatch(made.Arguments)
		server, tool := target[1], target[2]
		failed, echoed := strings.HasPrefix(result, "Error:") && strings.Contains(result, server), markPattern.FindString(result)
		right := echoed == mark
		switch {
		case server == "sleeper":
			right = failed && strings.Contains(result, `"timeout"`)
		case tool == "crash":
			right = failed
		case tool == "flood":
			right = strings.Contains(result, "read_output")
		case tool == "nonsense":
			right = result != ""
		case server == "crasher" && failed:
			right = true // The window's other task took the server down.
		}
		if !right || echoed != "" && echoed != mark || !strings.Contains(made.Arguments, messages[0].Text) {
			c.t.Errorf("in %s, %s got: %.400s", messages[0].Text, made.Arguments, result)
		}
		c.results[fmt.Sprintf("%s/%s%s", server, tool, map[bool]string{true: " failed"}[failed])]++
	}
	return rounds
}

func (c *crowd) expectOnceAndInPlace(all []*window) {
	for name, peer := range c.peers {
		sent := map[string]bool{}
		for _, mark := range markPattern.FindAllString(received("tools/call", peer), -1) {
			if sent[mark] {
				c.t.Errorf("%s got %s twice", name, mark)
			}
			sent[mark] = true
		}
	}
	if starts := c.peers["steady"].Starts(); starts != windows+1 {
		c.t.Errorf("the steady server started %d times, for %d windows and one listing", starts, windows)
	}
	servers := editortest.Request(all[0].Editor, api.ListServers, api.TaskRef{}).Servers
	for _, w := range all {
		for _, server := range servers {
			if server.Name == w.name && w.timeout > 0 && server.Timeout != w.timeout {
				c.t.Errorf("%s set a timeout of %d, and mcp.json has %d", w.name, w.timeout, server.Timeout)
			}
		}
		for _, task := range editortest.Received[api.Task](w.Editor, api.TaskChanged) {
			if task.Title != settleWord && task.Title != w.name+"/"+task.ID {
				c.t.Errorf("%s was told of the task %q", w.name, task.Title)
			}
		}
	}
}

// goroutines ends the sidecar, which makes Go list them.
func (w *window) goroutines(t *testing.T) (total int, byCreator map[string]int) {
	check(t, w.Process.Process.Signal(syscall.SIGQUIT))
	w.Wait()
	dump, err := os.ReadFile(w.stderr)
	check(t, err)
	if total, byCreator = goroutinesIn(string(dump)); total == 0 || !strings.HasPrefix(string(dump), "SIGQUIT") {
		t.Errorf("%s wrote: %.2000s", w.name, dump)
	}
	return total, byCreator
}
