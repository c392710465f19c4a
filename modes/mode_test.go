package modes

import (
	"fmt"
	"strings"
	"testing"

	"pillion/internal/action"
	"pillion/internal/config"
)

func builtInMode(t *testing.T, slug string) Mode {
	t.Helper()
	mode, err := New(config.Dirs{Config: t.TempDir()}, "", nil).Get(slug)
	if err != nil {
		t.Fatal(err)
	}
	return mode
}

// custom returns a mode with these groups, and any further keys after them.
func custom(t *testing.T, groups string) Mode {
	t.Helper()
	modes, problems, err := parser(ScopeUser)("modes.yaml", []byte("customModes:\n- {slug: mine, roleDefinition: r, groups: "+groups+"}"))
	if len(modes) != 1 || len(problems) > 0 || err != nil {
		t.Fatalf("%s: %v, %v", groups, problems, err)
	}
	return modes[0]
}

func editOf(path string) action.Action {
	return action.Action{Kind: action.Edit, Changes: []action.Change{{Operation: action.Modify, Path: action.Path{Rel: path}}}}
}

func TestBuiltInModes(t *testing.T) {
	want := map[string]string{
		"code": "[read edit command mcp]", "debug": "[read edit command mcp]", "ask": "[read mcp]", "architect": "[read edit mcp]",
		"spec-bootstrap": "[read edit mcp]", "spec-sync": "[read edit mcp]", "orchestrator": "[modes]",
		"tester": "[read edit command]", "reviewer": "[read]", "shipper": "[read edit command]",
	}
	modes := builtIn()
	if len(modes) != len(want) || modes[0].Slug != Default {
		t.Fatalf("%d modes, the first %s", len(modes), modes[0].Slug)
	}
	for _, mode := range modes {
		if fmt.Sprint(mode.Groups()) != want[mode.Slug] || mode.Role == "" || mode.Instructions == "" || mode.WhenToUse == "" {
			t.Errorf("%+v", mode)
		}
	}
}

func TestBuiltInModesEditOnlyTheirFiles(t *testing.T) {
	for slug, files := range map[string][2]string{
		"architect": {"README.md docs/a.mdx", "main.go a.md.go md"},
		"spec-sync": {"docs/spec/a.md", "docs/spec/a.go"},
		"tester": {
			"a_test.go a/b.test.ts a.spec.js tests/a.rs a/testdata/b.json test_a.py conftest.py src/ATest.java a/__tests__/b.js lua/a_spec.lua",
			"main.go contest.go latest/a.go testing.py src/attest.ts package.json",
		},
		"shipper": {"CHANGELOG.md VERSION a/package.json Cargo.toml a/_version.py version.go .changeset/a.md", "main.go conversion.go README.md history.go"},
	} {
		mode := builtInMode(t, slug)
		for i, list := range files {
			for path := range strings.FieldsSeq(list) {
				if err := mode.Permit(action.GroupEdit, editOf(path)); (err == nil) != (i == 0) {
					t.Errorf("%s editing %s: %v", slug, path, err)
				}
			}
		}
	}
}

func TestPermitChecksGroupAndKind(t *testing.T) {
	reviewer := builtInMode(t, "reviewer")
	if err := reviewer.Permit(action.GroupAlways, action.Action{Kind: action.Subtask}); err != nil {
		t.Error(err)
	}
	err := reviewer.Permit(action.GroupMCP, action.Action{})
	if err == nil || !strings.Contains(err.Error(), "cannot change files, run commands or use MCP servers") {
		t.Errorf("error = %v", err)
	}
	if reviewer.Permit(action.GroupRead, editOf("a.go")) == nil {
		t.Error("an edit passed as a read")
	}
}

func TestFileRegexIsJavaScriptAndHoldsForBothEndsOfAMove(t *testing.T) {
	mode := custom(t, `[[edit, {fileRegex: '^(?!secret/).*(?<!\.draft)\.md$', description: Docs}]]`)
	for path, want := range map[string]bool{"a/b.md": true, "secret/b.md": false, "b.draft.md": false, "b.md\n": false} {
		if err := mode.Permit(action.GroupEdit, editOf(path)); (err == nil) != want {
			t.Errorf("%q: %v", path, err)
		}
	}
	for _, ends := range [][2]string{{"a.md", "a.go"}, {"a.go", "a.md"}} {
		move := action.Change{Operation: action.Move, Path: action.Path{Rel: ends[0]}, To: action.Path{Rel: ends[1]}}
		err := mode.Permit(action.GroupEdit, action.Action{Kind: action.Edit, Changes: []action.Change{move}})
		if err == nil || !strings.Contains(err.Error(), `"a.go"`) || !strings.Contains(err.Error(), "(Docs)") {
			t.Errorf("%v: %v", ends, err)
		}
	}
}

func TestARunawayRegexRefuses(t *testing.T) {
	t.Parallel()
	if custom(t, `[[edit, {fileRegex: '^(a|aa|\w)+(?=b)$'}]]`).Permit(action.GroupEdit, editOf(strings.Repeat("a", 99))) == nil {
		t.Error("permitted")
	}
}

func TestMCPReach(t *testing.T) {
	mode := custom(t, `[[mcp, {servers: [github, db, docs], tools: {github: ["get_*", "*/list"], docs: []}}]]`)
	for _, c := range []struct {
		kind action.Kind
		use  action.MCP
		want bool
	}{
		{action.MCPTool, action.MCP{Server: "github", Tool: "get_a/b"}, true},
		{action.MCPTool, action.MCP{Server: "github", Tool: "a/list"}, true},
		{action.MCPTool, action.MCP{Server: "github", Tool: "forget_a"}, false},
		{action.MCPTool, action.MCP{Server: "db", Tool: "any", ServerModes: []string{"mine"}}, true},
		{action.MCPTool, action.MCP{Server: "db", Tool: "any", ServerModes: []string{"code"}}, false},
		{action.MCPTool, action.MCP{Server: "docs", Tool: "any"}, false},
		{action.MCPResource, action.MCP{Server: "docs"}, true},
		{action.MCPResource, action.MCP{Server: "other"}, false},
		{action.MCPStart, action.MCP{Server: "other"}, false},
	} {
		if err := mode.Permit(action.GroupMCP, action.Action{Kind: c.kind, MCP: &c.use}); (err == nil) != c.want {
			t.Errorf("%s %+v: %v", c.kind, c.use, err)
		}
	}
	if limits := mode.Limits(); strings.Contains(limits, "github") || !strings.Contains(mode.AllLimits(), "github, db, docs") {
		t.Errorf("the model is told %q, and the user %q", limits, mode.AllLimits())
	}
	for groups, want := range map[string]bool{
		"[mcp]": true, "[mcp], allowedMcpServers: [a]": true, "[mcp], allowedMcpServers: []": false, "[read], allowedMcpServers: [a]": false,
		"[[mcp, {servers: []}]]": false, "[[mcp, {servers: [b]}]], allowedMcpServers: [a]": false, "[browser]": false,
	} {
		if mode := custom(t, groups); mode.ReachesServer("a", nil) != want || mode.ReachesTool("a", "t") != want {
			t.Errorf("%s: want %v", groups, want)
		}
	}
}

func TestGainsOver(t *testing.T) {
	// Each mode can do less than the next.
	for _, chain := range [][]string{
		{"[]", "[read]", "[read, [edit, {fileRegex: a}]]", "[read, edit]", "[read, edit, modes]"},
		{
			"[[mcp, {servers: []}]]", "[[mcp, {servers: [a], tools: {a: [get_x]}}]]", "[[mcp, {servers: [a], tools: {a: ['get_x*']}}]]",
			"[[mcp, {servers: [a], tools: {a: ['get_*']}}]]", "[[mcp, {servers: [a]}]]", "[[mcp, {tools: {b: []}}]]", "[mcp]",
		},
	} {
		for i, from := range chain {
			for j, to := range chain {
				if custom(t, to).GainsOver(custom(t, from)) != (j > i) {
					t.Errorf("from %s to %s: want %v", from, to, j > i)
				}
			}
		}
	}
	if !builtInMode(t, "tester").GainsOver(builtInMode(t, "shipper")) {
		t.Error("different files are no gain")
	}
}
