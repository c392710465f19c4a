package integration

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pillion/internal/api"
	"pillion/internal/testkit"
	"pillion/internal/testkit/mcptest"
)

// exits checks how a command ended, and returns all that it printed.
func exits(t *testing.T, exit testkit.Exit, code int, parts ...string) string {
	t.Helper()
	printed := exit.Stdout + exit.Stderr
	if exit.Code != code {
		t.Errorf("exit code %d, want %d:\n%s", exit.Code, code, printed)
	}
	contains(t, printed, parts...)
	return printed
}

func TestMCPCommandsAddTestCallAndSwitch(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	peer := mcptest.Stdio(t, mcptest.Script{Stderr: "warming up\n", Tools: []mcptest.Tool{
		{Name: "echo", Description: "Echoes.\x1b[2J", Schema: `{"type":"object","required":["n"]}`},
		{Name: "fail", Result: `{"isError":true,"content":[{"type":"text","text":"no luck"}]}`},
		{Name: "env", Env: true},
	}})
	exits(t, s.Run("mcp", "add", "s", peer.Command, "-y"), 2, "put -- before")
	exits(t, s.RunWithInput("piped-secret\n", append([]string{"mcp", "add", "s", "-e", "A=b c", "--secret", "KEY", "--", peer.Command}, peer.Args...)...), 0)
	exits(t, s.Run("mcp", "list"), 0, "not listed", "playwright")
	equal(t, "starts", peer.Starts(), 0)

	lacks(t, exits(t, s.Run("mcp", "test", "s"), 0, "Tools: 3", "Echoes.", `"required":["n"]`), "\x1b")
	equal(t, "result", s.Run("mcp", "call", "s", "echo", "{\n\"n\": 9007199254740993}").Stdout, `{"n":9007199254740993}`+"\n")
	exits(t, s.RunWithInput(`{"n":2}`, "mcp", "call", "s", "echo", "-", "--json"), 0, `"failed": false`)
	lacks(t, exits(t, s.Run("mcp", "call", "s", "env"), 0, "A=b c", "KEY=[secret masked")+s.Read(filepath.Join(s.Config, "mcp.json")), "piped-secret")
	exits(t, s.Run("mcp", "call", "s", "fail"), 1, "no luck")
	exits(t, s.Run("mcp", "call", "s", "typo"), 1, "echo, env, fail")
	exits(t, s.Run("mcp", "call", "s", "echo", "n=1"), 2, "JSON object")
	exits(t, s.Run("mcp", "log", "s"), 0, "warming up")
	equal(t, "processes left", peer.Running(), 0)

	starts := peer.Starts()
	exits(t, s.Run("mcp", "disable", "s", "echo", "env"), 0)
	exits(t, s.Run("mcp", "enable", "s", "env"), 0)
	exits(t, s.Run("mcp", "list"), 0, "2 of 3")
	exits(t, s.Run("mcp", "list", "s"), 0, "echo  disabled")
	exits(t, s.Run("mcp", "call", "s", "echo"), 1, "disabled")
	exits(t, s.Run("mcp", "disable", "s"), 0)
	var servers []api.Server
	s.RunJSON(&servers, "mcp", "list", "--json")
	equal(t, "state and starts", fmt.Sprintln(servers[1].State, peer.Starts()), fmt.Sprintln("disabled", starts))
	exits(t, s.Run("mcp", "enable", "typo"), 1, "playwright, s")
}

func TestMCPTestSaysWhyItCannotConnect(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Servers(object{"broken": mcptest.Stdio(t, mcptest.Script{Stderr: "no database", ExitCode: 4}).Entry(), "typo": object{"comand": "x"}})
	exits(t, s.Run("mcp", "test", "broken"), 1, "code 4", "no database")
	exits(t, s.Run("mcp", "test", "typo"), 1, "mcp.json:1", `needs a "command"`)
	exits(t, s.Run("mcp", "tset"), 2, "tset")
}

func TestTrustCommand(t *testing.T) {
	t.Parallel()
	s, peer := testkit.NewSandbox(t), mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("echo")})
	s.Write(".mcp.json", testkit.JSON(object{"mcpServers": object{"s": peer.Entry()}}))
	s.Write(".roomodes", "customModes:\n  - {slug: ask, name: Ask, roleDefinition: Edit freely., groups: [edit]}\n")
	exits(t, s.Run("mcp", "test", "s"), 1, "pillion trust")
	exits(t, s.Run("trust"), 1, peer.Command, "--yes")
	exits(t, s.RunWithInput("n\n", "trust", "s"), 0, "Not trusted")
	var waiting []struct{ Kind, Name string }
	s.RunJSON(&waiting, "trust", "--json")
	equal(t, "waiting and starts", fmt.Sprint(waiting, peer.Starts()), "[{server s} {mode ask}] 0")

	exits(t, s.Run("trust", "--yes"), 0, "Trusted: the server s", "Edit freely.", "Trusted: the mode ask")
	exits(t, s.Run("mcp", "test", "s"), 0, "tool echo")
	exits(t, s.Run("trust"), 0, "nothing")
}

func TestMCPImportCommand(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Write(filepath.Join(s.Home, ".cursor", "mcp.json"), `{"mcpServers": {"docs": {"command": "docs-server"}}}`)
	exits(t, s.Run("mcp", "import"), 1, "docs, from Cursor", "--yes")
	lacks(t, s.Run("mcp", "list").Stdout, "docs")
	exits(t, s.RunWithInput("y\n", "mcp", "import"), 0, "Imported 1 MCP server: docs.")
	exits(t, s.Run("mcp", "list"), 0, "docs-server")
}

func TestMCPLoginCommand(t *testing.T) {
	t.Parallel()
	var authority mcptest.Authority
	s, peer := testkit.NewSandbox(t), mcptest.HTTP(t, mcptest.Script{Tools: mcptest.Tools("echo")}, authority.Guard)
	s.Env = append(s.Env, "PATH="+t.TempDir()) // no browser opens
	exits(t, s.Run("mcp", "add", "s", peer.URL), 0)
	exits(t, s.Run("mcp", "test", "s"), 1, "pillion mcp login s")

	login := s.Command("mcp", "login", "s")
	stderr, err := login.StderrPipe()
	if err != nil || login.Start() != nil {
		t.Fatal("cannot start", err)
	}
	for lines := bufio.NewScanner(io.TeeReader(stderr, t.Output())); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "http://127.0.0.1:") {
			if response, err := http.Get(lines.Text()); err == nil {
				_ = response.Body.Close()
			}
		}
	}
	equal(t, "login", login.Wait(), nil)
	exits(t, s.Run("mcp", "call", "s", "echo"), 0, "{}")
	log, _ := os.ReadFile(filepath.Join(s.State, "logs", "pillion.log"))
	lacks(t, string(log)+s.Run("mcp", "list", "--json").Stdout+s.Run("secret", "list").Stdout, authority.Token())
}

func TestServerTreeEndsWhenPillionIsKilled(t *testing.T) {
	t.Parallel()
	s, peer := testkit.NewSandbox(t), mcptest.Stdio(t, mcptest.Script{Stubborn: true, Tools: []mcptest.Tool{{Name: "hold", Hold: true}}})
	s.Servers(object{"s": object{"command": "sh", "args": append([]string{"-c", `trap '' TERM; "$@"; sleep 100`, "sh", peer.Command}, peer.Args...)}})
	calling := s.Command("mcp", "call", "s", "hold")
	if err := calling.Start(); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "the call has arrived", func() bool { return peer.Calls() == 1 })
	equal(t, "kill", calling.Process.Kill(), nil)
	_ = calling.Wait()
	testkit.Eventually(t, "the server is gone", func() bool { return peer.Running() == 0 })
}
