package mcpbridge_test

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync"
	"testing"

	"pillion/internal/testkit"
	"pillion/internal/testkit/mcptest"
)

// TestUnrulyServersCrossNoResultAndLeakNothing is not parallel, since it counts the whole process's goroutines.
func TestUnrulyServersCrossNoResultAndLeakNothing(t *testing.T) {
	unruly := script{Stdout: "babble\n", Tools: tools{{Name: "echo"}, {Name: "announce", Announce: true}, {Name: "crash", Crash: true}}}
	legacy := unruly
	legacy.SSE = true
	peers := []*mcptest.Peer{mcptest.Stdio(t, unruly), mcptest.HTTP(t, unruly), mcptest.HTTP(t, legacy)}
	w := newWindow(t, entries{"0": peers[0].Entry(), "1": peers[1].Entry(), "2": peers[2].Entry()})
	w.Servers()
	goroutines := runtime.NumGoroutine()

	var tasks sync.WaitGroup
	for task := range 6 {
		tasks.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(task)))
			for step := range 60 {
				server, arguments := fmt.Sprint(random.IntN(3)), fmt.Sprintf(`{"call":"%d/%d"}`, task, step)
				tool := map[int]string{0: "crash", 1: "announce", 2: "reconnect"}[random.IntN(25)]
				if tool == "reconnect" {
					_ = w.Reconnect(t.Context(), server, nil) // another task may crash it
					continue
				} else if tool == "" {
					tool = "echo"
				}
				result, err := w.tryAs(nil, server, tool, arguments)
				if (err == nil && !strings.HasSuffix(result.Text, arguments)) || strings.Contains(fmt.Sprint(err), "timeout") {
					t.Errorf("%s %s %s: got %q, %v", server, tool, arguments, result.Text, err)
				}
			}
		})
	}
	tasks.Wait()
	for i, peer := range peers {
		w.call(fmt.Sprint(i), "echo", "")
		seen := map[string]bool{}
		for _, call := range peer.Received("tools/call") {
			_, arguments, _ := strings.Cut(string(call.Params), `"arguments"`)
			if seen[arguments] {
				t.Errorf("sent twice: %s", arguments)
			}
			seen[arguments] = true
		}
	}
	w.Close()
	equal(t, "processes", peers[0].Running(), 0)
	testkit.Eventually(t, "the goroutines have ended", func() bool { return runtime.NumGoroutine() <= goroutines })
}
