package bench

import (
	"cmp"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pillion/internal/testkit"
)

const prompt = "Echo with the everything server."

// desk is what an agent is set up with.
type desk struct {
	*testkit.Sandbox
	b        *testing.B
	modelURL string
	// servers maps a name to a command line.
	servers map[string][]string
}

// peer is found under $PEERS by its program's pattern. setUp configures it and returns its arguments.
type peer struct {
	name, program string
	setUp         func(d desk, program string) []string
}

// BenchmarkBesidePeers has each agent call one of four real servers nine times.
func BenchmarkBesidePeers(b *testing.B) {
	best := figures{}
	for _, p := range []peer{
		{"opencode", "node_modules/opencode-linux-*/bin/opencode", opencode},
		{"cline", "node_modules/@cline/cli-linux-*/bin/cline", cline},
		{"codex", "node_modules/@openai/codex-linux-*/vendor/*/bin/codex", codex},
		{"crush", "crush/bin/crush", crush},
	} {
		b.Run(p.name, func(b *testing.B) {
			for unit, value := range p.measure(b, findPeer(b, p.program)) {
				best[unit] = min(cmp.Or(best[unit], value), value)
			}
		})
	}
	b.Run("pillion", func(b *testing.B) {
		reportRatios(b, "-best-peer/ours", best, peer{setUp: pillion}.measure(b, testkit.Binary(b)))
	})
}

func findPeer(b *testing.B, pattern string) string {
	found, _ := filepath.Glob(filepath.Join(os.Getenv("PEERS"), pattern))
	if os.Getenv("PEERS") == "" || len(found) == 0 {
		b.Skip("not installed under $PEERS")
	}
	interfaces, err := net.Interfaces()
	if err != nil || slices.ContainsFunc(interfaces, func(i net.Interface) bool { return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 }) {
		b.Fatal("peers run only where there is no network but loopback: use `make bench-peers`")
	}
	return slices.MinFunc(found, func(a, b string) int { return len(a) - len(b) })
}

func (p peer) measure(b *testing.B, program string) figures {
	box := testkit.NewSandbox(b)
	box.Write("README.md", "A small project.\n")
	runToEnd(b, box, []string{"git", "init", "-q"})
	model := newModel(b, box, 9, 4*time.Second)
	d := desk{box, b, model.url, map[string][]string{
		"everything": {testkit.Tool(b, "mcp-server-everything")},
		"files":      {testkit.Tool(b, "mcp-server-filesystem"), box.Workspace},
		"memory":     {testkit.Tool(b, "mcp-server-memory")},
		"playwright": {testkit.Tool(b, "playwright-mcp"), "--headless"},
	}}
	box.Env = append(box.Env, "TERM=dumb", "DO_NOT_TRACK=1")
	command := append([]string{program}, p.setUp(d, program)...)
	return medians(b, func() figures { return model.measure(b, box, command) })
}

// entries returns the servers in the shape that most agents share, each with one more member.
func (d desk) entries(key string, value any) object {
	entries := object{}
	for name, command := range d.servers {
		entries[name] = object{"command": command[0], "args": command[1:], key: value}
	}
	return entries
}

func pillion(d desk, _ string) []string {
	d.Configure(d.modelURL, object{"autoApprove": object{"enabled": true, "mcp": true}})
	d.Servers(d.entries("alwaysAllow", []string{"echo"}))
	return []string{"run", prompt}
}

func opencode(d desk, _ string) []string {
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"} {
		d.Env = append(d.Env, "OPENCODE_DISABLE_"+feature+"=1")
	}
	servers := object{}
	for name, command := range d.servers {
		servers[name] = object{"type": "local", "command": command}
	}
	provider := object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": d.modelURL, "apiKey": "k"}, "models": object{"m": object{}}}
	d.Write("opencode.json", testkit.JSON(object{"model": "local/m", "share": "disabled", "provider": object{"local": provider}, "mcp": servers}))
	return []string{"run", "--title", "bench", prompt}
}

func cline(d desk, program string) []string {
	d.Env = append(d.Env, "CLINE_NO_AUTO_UPDATE=1")
	settings := filepath.Join(d.Home, ".cline", "data", "settings")
	d.Write(filepath.Join(settings, "global-settings.json"), `{"telemetryOptOut": true}`)
	d.Write(filepath.Join(settings, "cline_mcp_settings.json"), testkit.JSON(object{"mcpServers": d.entries("disabled", false)}))
	runToEnd(d.b, d.Sandbox, []string{program, "auth", "-p", "openai-compatible", "-k", "k", "-m", "m", "-b", d.modelURL})
	return []string{"--act", "--auto-approve", "true", prompt}
}

func codex(d desk, _ string) []string {
	settings := fmt.Sprintf(`model = "m"
model_provider = "local"
check_for_update_on_startup = false
analytics.enabled = false
features = { plugins = false, apps = false }
model_providers.local = { name = "local", base_url = %q }
`, d.modelURL)
	for name, command := range d.servers {
		// Codex goes on without a server that is slow to start, unless it is required.
		settings += fmt.Sprintf("mcp_servers.%s = { command = %q, args = %s, required = %t }\n", name, command[0], testkit.JSON(command[1:]), name == "everything")
	}
	d.Write(filepath.Join(d.Home, ".codex", "config.toml"), settings)
	return []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox", prompt}
}

func crush(d desk, _ string) []string {
	chosen := object{"provider": "local", "model": "m"}
	provider := object{"type": "openai-compat", "base_url": d.modelURL, "api_key": "k", "models": []object{{"id": "m", "name": "m", "context_window": 200000}}}
	d.Write("crush.json", testkit.JSON(object{
		"options":   object{"disable_provider_auto_update": true, "disable_metrics": true},
		"providers": object{"local": provider}, "models": object{"large": chosen, "small": chosen}, "mcp": d.entries("type", "stdio"),
	}))
	return []string{"run", "-q", prompt}
}
