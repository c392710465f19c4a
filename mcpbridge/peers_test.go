package mcpbridge_test

import (
	"bufio"
	"bytes"
	"fmt"
	"image/png"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pillion/internal/api"
	"pillion/internal/proc"
	"pillion/internal/testkit"
	"pillion/mcpbridge"
)

func npmEntry(t testing.TB, name string, args ...string) entries {
	return entries{"command": testkit.Tool(t, "node"), "args": append([]string{testkit.Tool(t, name)}, args...)}
}

// serveEverything returns the origin of the reference server on an HTTP transport.
func serveEverything(t *testing.T, transport string) string {
	words := append(nodePeer(t, "mcp-server-everything"), transport)
	server, err := proc.Start(proc.Spec{Program: words[0], Args: words[1:], Env: []string{"PORT=0"}, MergeOutput: true})
	must(t, err)
	t.Cleanup(server.Stop)
	for lines := bufio.NewScanner(server.Stdout); lines.Scan(); {
		if port, found := strings.CutPrefix(lines.Text(), "loopback port "); found {
			go func() { _, _ = io.Copy(io.Discard, server.Stdout) }()
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatal("the server did not listen")
	return ""
}

func TestServerEverything(t *testing.T) {
	for name, entry := range map[string]func(*testing.T) entries{
		"stdio": func(t *testing.T) entries { return npmEntry(t, "mcp-server-everything") },
		"http":  func(t *testing.T) entries { return entries{"url": serveEverything(t, "streamableHttp") + "/mcp"} },
		"sse":   func(t *testing.T) entries { return entries{"url": serveEverything(t, "sse") + "/sse"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWindow(t, entries{"s": entry(t)})
			declining := &user{}
			turn := w.Begin(declining)
			defer turn.End()
			_, err := turn.List(t.Context(), "s")
			must(t, err)
			testkit.Eventually(t, "all is listed", func() bool {
				return len(w.server("s").Prompts) > 0 && strings.Contains(w.toolsWhere("s", nil), "get-roots-list")
			})
			useEverythingsTools(t, w, turn)
			equal(t, "prompt", declining.asked()[0].Kind, api.PromptForm)

			server := w.server("s")
			resource, err := turn.ReadResource(t.Context(), "s", server.Resources[0].URI)
			must(t, err)
			contains(t, resource.Text, "Everything")
			prompt, err := turn.GetPrompt(t.Context(), "s", "args-prompt", map[string]string{"city": "Ghent"})
			must(t, err)
			contains(t, prompt.Text, "Ghent")
			contains(t, fmt.Sprint(server.Instructions != "", server.Resources[len(server.Resources)-1].Template), "true true")
		})
	}
}

func useEverythingsTools(t *testing.T, w *window, turn *mcpbridge.Turn) {
	var progress string
	call := func(tool, arguments string) mcpbridge.Result {
		result, err := turn.CallTool(t.Context(), mcpbridge.Call{Server: "s", Tool: tool, Arguments: []byte(arguments), Progress: func(line string) { progress += line }})
		must(t, err)
		return result
	}
	equal(t, "echo", call("echo", `{"message":"héllo"}`).Text, "Echo: héllo")
	equal(t, "bad arguments fail", call("echo", `{}`).Failed, true)
	equal(t, "images", len(call("get-tiny-image", "").Images), 1)
	equal(t, "structured content, once", strings.Count(call("get-structured-content", `{"location":"Chicago"}`).Text, "humidity"), 1)
	contains(t, call("get-resource-links", `{"count":1}`).Text, "link to a resource: demo://")
	contains(t, call("get-roots-list", "").Text, w.workspace)
	contains(t, call("trigger-elicitation-request", "").Text, "decline")
	call("trigger-long-running-operation", `{"duration":0.1,"steps":2}`)
	equal(t, "progress", progress, "1/2\n2/2\n")
}

func TestFilesystemAndMemoryInOneWorkspace(t *testing.T) {
	t.Parallel()
	memory := npmEntry(t, "mcp-server-memory")
	memory["env"] = entries{"MEMORY_FILE_PATH": "${workspaceFolder}/memory.jsonl"}
	w := newWindow(t, entries{"files": npmEntry(t, "mcp-server-filesystem", "${workspaceFolder}"), "memory": memory})
	w.call("memory", "create_entities", `{"entities":[{"name":"Ada","entityType":"person","observations":["counts"]}]}`)
	text := w.call("files", "read_text_file", fmt.Sprintf(`{"path":%q}`, filepath.Join(w.workspace, "memory.jsonl")))
	equal(t, "copies of the text", strings.Count(text, "Ada"), 1)
}

func TestPythonServers(t *testing.T) {
	t.Parallel()
	w := newWindow(t, entries{
		"git": entries{"command": testkit.Tool(t, "mcp-server-git")},
		"old": entries{"command": testkit.Tool(t, "python-mcp-1.4"), "args": []string{filepath.Join(testkit.Root(), "mcpbridge", "testdata", "old_server.py")}},
	})
	equal(t, "sum", w.call("old", "add", `{"a":9007199254740992,"b":1}`), "9007199254740993")
	must(t, exec.Command(testkit.Tool(t, "git"), "init", "-q", w.workspace).Run())
	write(t, filepath.Join(w.workspace, "new.txt"), "new")
	contains(t, w.call("git", "git_status", fmt.Sprintf(`{"repo_path":%q}`, w.workspace)), "new.txt")
}

func TestBuiltInPlaywrightNeedsNoConfig(t *testing.T) {
	bin := t.TempDir()
	must(t, os.Symlink(testkit.Tool(t, "chromium"), filepath.Join(bin, "google-chrome")))
	// Tests reach no registry, so this npx runs the installed package, if that is the one asked for.
	pinned := regexp.MustCompile(`"@playwright/mcp": "(.*)"`).FindStringSubmatch(read(t, filepath.Join(testkit.Root(), "testdata", "peers", "package.json")))[1]
	npx := fmt.Sprintf("#!/bin/sh\n[ \"$1 $2\" = '-y @playwright/mcp@%s' ] || exit 9\nshift 2\nexec '%s' '%s' \"$@\"\n", pinned, testkit.Tool(t, "node"), testkit.Tool(t, "playwright-mcp"))
	must(t, os.WriteFile(filepath.Join(bin, "npx"), []byte(npx), 0o755))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("DISPLAY", "")
	t.Setenv("WAYLAND_DISPLAY", "")
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><body style="background:#f00"><h1>Pillion was here</h1>`)
	}))
	defer page.Close()

	w := newWindow(t, nil)
	opened := w.call("playwright", "browser_navigate", fmt.Sprintf(`{"url":%q}`, page.URL))
	link := regexp.MustCompile(`\((` + regexp.QuoteMeta(filepath.Join(w.dirs.Outputs(), "playwright")) + `.*\.yml)\)`).FindStringSubmatch(opened)
	if link == nil {
		t.Fatalf("no link to a snapshot among the outputs:\n%s", opened)
	}
	contains(t, read(t, link[1]), "Pillion was here")

	shot, err := w.tryAs(nil, "playwright", "browser_take_screenshot", `{"type":"png"}`)
	must(t, err)
	if len(shot.Images) != 1 {
		t.Fatalf("no image: %s", shot.Text)
	}
	picture, err := png.Decode(bytes.NewReader(shot.Images[0].Data))
	must(t, err)
	equal(t, "colour", fmt.Sprint(picture.At(300, 300).RGBA()), "65535 0 0 65535")
	litter, _ := os.ReadDir(w.workspace)
	equal(t, "files in the workspace", len(litter), 0)
}
