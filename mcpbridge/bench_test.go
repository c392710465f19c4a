package mcpbridge_test

import (
	"fmt"
	"strings"
	"testing"

	"pillion/internal/testkit/mcptest"
	"pillion/mcpbridge"
)

// listedWindow has that many listed servers, of 40 tools each.
func listedWindow(b *testing.B, count int) *window {
	many := make(tools, 40)
	for i := range many {
		many[i] = mcptest.Tool{Name: fmt.Sprint("tool_", i), Description: strings.Repeat("Does a thing. ", 10), Schema: `{"type":"object","properties":{` +
			`"path":{"type":"string","description":"Where the thing is kept."},"limit":{"type":"integer","description":"How many at most."}}}`}
	}
	peer, servers := mcptest.HTTP(b, script{Tools: many}), entries{}
	for i := range count {
		servers[fmt.Sprint("s", i)] = entries{"url": fmt.Sprint(peer.URL, "?n=", i), "alwaysAllow": []string{"tool_1"}}
	}
	w := newWindow(b, servers)
	for name := range servers {
		w.list(name)
	}
	return w
}

func BenchmarkServers(b *testing.B) {
	for _, count := range []int{5, 50} {
		w := listedWindow(b, count)
		b.Run(fmt.Sprintf("launch/%d tools", 40*count), func(b *testing.B) {
			for b.Loop() {
				hub := mcpbridge.New(w.options)
				hub.Servers()
				hub.Close()
			}
		})
		b.Run(fmt.Sprintf("unchanged/%d tools", 40*count), func(b *testing.B) {
			for b.Loop() {
				w.Servers()
			}
		})
	}
}

// BenchmarkCall includes the time of the reference server, on stdio.
func BenchmarkCall(b *testing.B) {
	w := newWindow(b, entries{"s": npmEntry(b, "mcp-server-everything")})
	w.list("s")
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			cold := w.another()
			cold.call("s", "echo", `{"message":"hi"}`)
			b.StopTimer()
			cold.Close()
			b.StartTimer()
		}
	})
	w.call("s", "echo", `{"message":"hi"}`)
	b.Run("warm", func(b *testing.B) {
		for b.Loop() {
			w.call("s", "echo", `{"message":"hi"}`)
		}
	})
}
