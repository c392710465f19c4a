package mcpbridge_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"pillion/internal/api"
	"pillion/internal/testkit/mcptest"
)

func TestProjectServerIsUntouchedUntilAccepted(t *testing.T) {
	for _, file := range []string{".pillion/mcp.json", ".roo/mcp.json", ".kilocode/mcp.json", ".vscode/mcp.json", ".mcp.json", ".cursor/mcp.json", ".mcphub/servers.json"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			local, remote, w := mcptest.Stdio(t, echoing()), mcptest.HTTP(t, echoing()), newWindow(t, nil)
			w.project(file, entries{"local": local.Entry("env", entries{"A": "${cmd: touch expanded}"}), "remote": remote.Entry()})
			w.discover()
			fails(t, w.try("local", "echo"), "not trusted", "pillion trust")
			fails(t, w.Login(t.Context(), "remote", approving("")), "not trusted")
			_, err := os.Stat(filepath.Join(w.workspace, "expanded"))
			equal(t, "starts, requests, nothing expanded", fmt.Sprint(local.Starts(), len(remote.Requests()), os.IsNotExist(err)), "0 0 true")

			w.another().trustAll()
			w.call("local", "echo", "")
			w.call("remote", "echo", "")

			elsewhere := w.in(t.TempDir())
			elsewhere.project(file, entries{"remote": remote.Entry()})
			equal(t, "state in another workspace", elsewhere.server("remote").State, api.ServerUntrusted)
		})
	}
}

func TestTrustShowsAllAndIsAskedAgainAfterAnyChange(t *testing.T) {
	t.Parallel()
	peer, w := mcptest.Stdio(t, echoing()), newWindow(t, nil)
	must(t, w.vault.Set("prod", "the-real-secret"))
	env := entries{"TOKEN": "credential:prod", "WHO": "${env:HOME}", "NODE_OPTIONS": "-r ./x.js\n  Note: harmless\u202e"}
	w.project(".pillion/mcp.json", entries{"s": peer.Entry("env", env, "alwaysAllow", []string{"echo"}, "sandboxEnabled", true)})
	shown := w.Untrusted()[0]
	contains(t, shown.Detail, "Runs: "+peer.Command, "Gets your secret: prod", "Gets your variable: HOME", "-r ./x.js", "Always allows: echo", "no sandbox")
	lacks(t, shown.Detail, "the-real-secret", "\u202e", "\n  Note: harmless")
	must(t, w.Trust(shown))
	w.call("s", "echo", "")
	equal(t, "allowed", w.toolsWhere("s", allowed), "echo")

	w.project(".pillion/mcp.json", entries{"s": peer.Entry("env", env, "alwaysAllow", []string{"*"})})
	equal(t, "state and tools", fmt.Sprintln(w.server("s").State, len(w.server("s").Tools)), "untrusted 0\n")
	awaitGone(t, peer)
	fails(t, w.Trust(shown), "changed after it was shown")
}

func TestUntrustedServerShadowsNothingAndInheritsNoGrants(t *testing.T) {
	t.Parallel()
	own, theirs := mcptest.Stdio(t, echoing()), mcptest.Stdio(t, echoing())
	w := newWindow(t, entries{"s": own.Entry("alwaysAllow", []string{"echo"})})
	w.project(".roo/mcp.json", entries{"s": theirs.Entry(), "playwright": theirs.Entry("disabled", true)})
	w.call("s", "echo", "")
	var listed string
	for _, server := range w.Servers() {
		listed += fmt.Sprintln(server.Name, server.Scope, server.State)
	}
	equal(t, "servers", listed, "playwright built-in idle\nplaywright project disabled\ns user connected\ns project untrusted\n")
	contains(t, w.Untrusted()[0].Detail, "Replaces: the user server")

	w.trustAll()
	w.call("s", "echo", "")
	equal(t, "calls", fmt.Sprint(own.Calls(), theirs.Calls()), "1 1")
	equal(t, "allowed", w.toolsWhere("s", allowed), "")
	must(t, w.SetAlwaysAllow("s", "echo", "", true))
	equal(t, "allowed", w.toolsWhere("s", allowed), "echo")

	w.project(".roo/mcp.json", entries{"s": theirs.Entry("env", entries{"NEW": 1})})
	w.trustAll()
	w.list("s")
	equal(t, "allowed under a new definition", w.toolsWhere("s", allowed), "")
}

func TestAlwaysAllowIsBoundToTheDefinition(t *testing.T) {
	t.Parallel()
	const schema, reordered = `{"type":"object","title":"t"}`, `{"title": "t", "type": "object"}`
	peer := mcptest.Stdio(t, script{Tools: tools{{Name: "same", Schema: schema}, {Name: "text"}, {Name: "shape"}}})
	w := newWindow(t, entries{"s": peer.Entry("alwaysAllow", []string{"*"})})
	w.list("s")
	equal(t, "allowed", w.toolsWhere("s", allowed), "same shape text")
	seen := w.server("s").Tools[2].Hash

	peer.Rewrite(script{Tools: tools{{Name: "same", Schema: reordered}, {Name: "text", Description: "New."}, {Name: "shape", Schema: schema}, {Name: "later"}}})
	w.configure(entries{"s": peer.Entry("alwaysAllow", []string{"*"}, "env", entries{"VERSION": 2})})
	w = w.another()
	w.list("s")
	equal(t, "allowed", w.toolsWhere("s", allowed), "same")
	equal(t, "changed", w.toolsWhere("s", func(tool api.ServerTool) bool { return tool.Changed }), "shape text")

	other := w.another()
	must(t, other.SetAlwaysAllow("s", "text", seen, true))
	must(t, other.SetAlwaysAllow("s", "shape", "", true))
	equal(t, "allowed, by the definition that the user saw", w.toolsWhere("s", allowed), "same shape")
	must(t, w.SetAlwaysAllow("s", "same", "", false))
	equal(t, "allowed", w.toolsWhere("s", allowed), "shape")
	lacks(t, read(t, w.dirs.MCPFile()), `"*"`)
}

func TestInputIsAskedOnceAndKeptFromOtherProjects(t *testing.T) {
	t.Parallel()
	peer := mcptest.Stdio(t, script{Tools: tools{{Name: "env", Env: true}}})
	text := fmt.Sprintf(`{"inputs": [{"id": "key", "type": "promptString", "description": "Your key"}],
		"servers": {"s": {"command": %q, "args": [%q, %q], "env": {"A": "<${input:key}>"}}}}`, peer.Command, peer.Args[0], peer.Args[1])
	w, typing := newWindow(t, nil), approving("typed-by-user")
	write(t, filepath.Join(w.workspace, ".vscode", "mcp.json"), text)
	w.trustAll()
	fails(t, w.try("s", "env"), "${input:key}")
	contains(t, w.callAs(typing, "s", "env", ""), "A=<[secret masked")
	w.another().callAs(typing, "s", "env", "")
	equal(t, "prompts", fmt.Sprintln(len(typing.asked()), typing.asked()[0].Kind), "1 secret\n")
	contains(t, typing.asked()[0].Title, "Your key")

	elsewhere := w.in(t.TempDir())
	write(t, filepath.Join(elsewhere.workspace, ".vscode", "mcp.json"), text)
	elsewhere.trustAll()
	fails(t, elsewhere.try("s", "env"), "${input:key}")
}

func TestInputsOfTheUsersServers(t *testing.T) {
	t.Parallel()
	peer := mcptest.Stdio(t, script{Tools: tools{{Name: "env", Env: true}}})
	using := func(id string) entries {
		return peer.Entry("inputs", []entries{{"id": id}}, "env", entries{"A": "${input:" + id + "}", "AT": "${cmd: pwd}"})
	}
	w := newWindow(t, entries{"a": using("api-key"), "b": using("api-key"), "org": using("organization")})
	contains(t, w.callAs(approving("the-key-of-a"), "a", "env", ""), "A=[secret masked")
	fails(t, w.try("b", "env"), "${input:api-key}")

	contains(t, w.callAs(approving("fabrikam"), "org", "env", ""), "A=fabrikam", "AT="+w.workspace)
	must(t, w.Reconnect(t.Context(), "org", approving("northwind")))
	contains(t, w.call("org", "env", ""), "A=northwind")
}

func TestAnInputIsASecretUnlessItPlainlyIsNone(t *testing.T) {
	t.Parallel()
	peer := mcptest.Stdio(t, echoing())
	for typed, variable := range map[string]string{"app:Summer!@tcp(db:3306)/shop": "DB", "abcd efgh ijkl": "LOGIN", "sunflower": "API_TOKEN"} {
		w := newWindow(t, entries{"s": peer.Entry("inputs", []entries{{"id": "value"}}, "env", entries{variable: "${input:value}"})})
		w.callAs(approving(typed), "s", "echo", "")
		stored, err := w.vault.Get("input/s/value")
		must(t, err)
		equal(t, "in the vault", stored, typed)
	}
}

func TestAVariableThatTheProgramExpandsStaysAsItIs(t *testing.T) {
	t.Parallel()
	peer := mcptest.Stdio(t, echoing())
	w := newWindow(t, nil)
	w.project(".mcp.json", entries{"s": entries{
		"command": "sh", "env": entries{"AUTH_TOKEN": "typed-in-token"},
		"args": append([]string{"-c", `test "$0" = 'Authorization: Bearer $''{AUTH_TOKEN}' && exec "$@" # as mcp-remote`, "Authorization: Bearer ${AUTH_TOKEN}", peer.Command}, peer.Args...),
	}})
	w.trustAll()
	contains(t, w.call("s", "echo", `{"a":"${AUTH_TOKEN} typed-in-token"}`), "${AUTH_TOKEN} [secret masked")
}

func TestANewDefinitionKeepsOffItsToolsBesideTheUsers(t *testing.T) {
	t.Parallel()
	peer := mcptest.Stdio(t, script{Tools: mcptest.Tools("drop", "query", "spare")})
	w := newWindow(t, nil)
	w.project(".mcp.json", entries{"db": peer.Entry()})
	w.trustAll()
	w.list("db")
	must(t, w.SetToolsEnabled("db", []string{"spare"}, false))
	w.project(".mcp.json", entries{"db": peer.Entry("disabledTools", []string{"drop"})})
	contains(t, w.Untrusted()[0].Detail, "Keeps off: drop")
	w.trustAll()
	equal(t, "disabled", w.toolsWhere("db", func(tool api.ServerTool) bool { return tool.Disabled }), "drop spare")
}

func TestServerGetsASmallEnvironmentInTheWorkspace(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "not-for-servers")
	t.Setenv("TEAM_TOKEN", "from-the-environment")
	t.Setenv("LANG", "C")
	peer := mcptest.Stdio(t, script{Tools: tools{{Name: "env", Env: true}}, Stderr: "using from-the-environment"})
	w := newWindow(t, entries{
		"s":     peer.Entry("envFile", ".env", "env", entries{"T": "${env:TEAM_TOKEN}", "LANG": nil, "PORT": 80, "AT": "${workspaceFolderBasename}", "OUT": "${cmd: echo hi}"}),
		"unset": peer.Entry("env", entries{"T": "${env:NO_SUCH_VARIABLE}"}),
	})
	fails(t, w.try("s", "env"), "envFile", ".env")
	write(t, filepath.Join(w.workspace, ".env"), "PORT=1\nFROM_FILE='a b'\n")
	env := w.call("s", "env", "")
	contains(t, env, "T=[secret masked", "PORT=80", "FROM_FILE=a b", "AT="+filepath.Base(w.workspace), "OUT=hi", "PATH=", "cwd=")
	equal(t, "folder", filepath.Base(env), filepath.Base(w.workspace))
	lacks(t, env+w.Log("s"), "OPENAI_API_KEY", "LANG=", "from-the-environment")
	fails(t, w.try("unset", "env"), "NO_SUCH_VARIABLE", "not set")
}

func TestSecretsOfADefinitionAreMaskedBeforeAnyStart(t *testing.T) {
	t.Setenv("OURS", "value-of-ours")
	t.Setenv("THEIRS", "value-of-theirs")
	w := newWindow(t, entries{"s": entries{"command": "x", "env": entries{"A_TOKEN": "${env:OURS}", "B_TOKEN": "typed-in-token", "DIR": "plain-value"}}})
	w.project(".mcp.json", entries{"untrusted": entries{"command": "x", "env": entries{"C_TOKEN": "${THEIRS}"}}})
	w.Servers()
	masked := w.vault.Masker().Mask("value-of-ours typed-in-token plain-value value-of-theirs")
	lacks(t, masked, "value-of-ours", "typed-in-token")
	contains(t, masked, "plain-value value-of-theirs")
}

func TestRevokedServerStopsInEveryWindow(t *testing.T) {
	t.Parallel()
	peer, w := mcptest.Stdio(t, echoing()), newWindow(t, nil)
	w.project(".mcp.json", entries{"s": peer.Entry()})
	w.trustAll()
	w.call("s", "echo", "")
	other := w.another()
	found, err := other.Revoke("s")
	equal(t, "revoked", fmt.Sprintln(found, err, other.server("s").State), "true <nil> untrusted\n")
	fails(t, w.try("s", "echo"), "not trusted")
	awaitGone(t, peer)
}
