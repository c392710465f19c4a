// Package soak puts the real binary through faults: kills, crowds, bad servers and full disks.
// Its tests are short by default, and of full size with -soak.full. See docs/reliability.md.
package soak

import (
	"encoding/json"
	"flag"
	"hash/fnv"
	"math/rand/v2"
	"strings"
	"testing"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/editortest"
	"pillion/internal/testkit/mcptest"
	"pillion/internal/testkit/modeltest"
)

var (
	full = flag.Bool("soak.full", false, "run at full size")
	seed = flag.Uint64("soak.seed", 1, "the seed of all random choices")
)

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}

type object = testkit.Object

func sized(short, long int) int {
	if *full {
		return long
	}
	return short
}

// dice depends on the seed, the test's name and the purpose alone, so that one subtest can be run again by itself.
func dice(t *testing.T, purpose string) *rand.Rand {
	name := fnv.New64()
	name.Write([]byte(t.Name() + purpose))
	return rand.New(rand.NewPCG(*seed, name.Sum64()))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.2000s", part, text)
		}
	}
}

func call(tool string, arguments object) modeltest.Call {
	return modeltest.Call{Name: tool, Arguments: testkit.JSON(arguments)}
}

func useTool(server, tool string, arguments object) modeltest.Call {
	return call("use_mcp_tool", object{"server_name": server, "tool_name": tool, "arguments": arguments})
}

func calling(calls ...modeltest.Call) modeltest.Reply { return modeltest.Reply{Calls: calls} }

func replace(path, oldText, newText string) modeltest.Call {
	return call("edit_file", object{"path": path, "edits": []object{{"old_text": oldText, "new_text": newText}}})
}

// answering is one of our plugins, whose user gives these answers.
func answering(answer func(api.Prompt) api.Answer) editortest.Options {
	return editortest.Options{Plugin: true, Handlers: map[string]func(json.RawMessage) (any, error){
		string(api.Ask): func(params json.RawMessage) (any, error) {
			var prompt api.Prompt
			err := json.Unmarshal(params, &prompt)
			return answer(prompt), err
		},
	}}
}

func approve(api.Prompt) api.Answer { return api.Answer{Approved: true} }

// received returns, as one text, the parameters of all requests of one kind that servers got.
func received(method string, peers ...*mcptest.Peer) string {
	var text strings.Builder
	for _, peer := range peers {
		for _, message := range peer.Received(method) {
			text.Write(message.Params)
		}
	}
	return text.String()
}
