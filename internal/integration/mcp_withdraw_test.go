package integration

import (
	"path/filepath"
	"testing"

	"pillion/internal/testkit"
	"pillion/internal/testkit/mcptest"
)

func TestMCPRemoveTakesOnlyTheUsersOwnEntry(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	file := filepath.Join(s.Config, "mcp.json")
	const kept = "{\"mcpServers\": {\n  // mine\n  \"playwright\": {\"disabled\": true}"
	s.Write(file, kept+",\n  \"old\": {\"command\": \"x\"},\n  \"skipped\": {\"comand\": \"x\"}\n}}")
	s.Write(".mcp.json", `{"mcpServers": {"theirs": {"command": "x"}}}`)
	exits(t, s.Run("mcp", "remove", "old"), 0, "Removed")
	exits(t, s.Run("mcp", "remove", "skipped"), 0, "Removed")
	exits(t, s.Run("mcp", "remove", "old"), 1, "playwright, theirs")
	exits(t, s.Run("mcp", "remove", "theirs"), 1, "project server", "pillion mcp disable theirs")
	exits(t, s.Run("mcp", "remove", "playwright"), 1, "built-in server")
	equal(t, "file", s.Read(file), kept+"\n}}")
}

func TestTrustInAModeIsRevoked(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Write(".roomodes", "customModes: [{slug: ask, roleDefinition: r, groups: [edit]}]")
	exits(t, s.Run("trust", "--yes"), 0, "Trusted: the mode ask")
	exits(t, s.Run("trust", "--revoke"), 0, "No longer trusted: the mode ask")
	exits(t, s.Run("trust", "--json"), 0, `"ask"`)
}

func TestTrustIsRevoked(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	entry := mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("echo")}).Entry()
	project := testkit.JSON(object{"mcpServers": object{"a": entry, "b": entry}})
	s.Write(".mcp.json", project)
	exits(t, s.Run("trust", "--yes"), 0)
	s.Write(".mcp.json", "{}")
	exits(t, s.Run("trust", "--revoke", "a"), 0, "No longer trusted: the server a")
	s.Write(".mcp.json", project)
	exits(t, s.Run("mcp", "test", "a"), 1, "not trusted")
	exits(t, s.Run("mcp", "test", "b"), 0)
	exits(t, s.Run("trust", "--revoke", "a"), 1, `nothing named "a"`)
	exits(t, s.Run("trust", "--revoke"), 0, "the server b")
	exits(t, s.Run("mcp", "test", "b"), 1, "not trusted")
}

func TestMCPListNamesTheSwitchThatAGrantNeeds(t *testing.T) {
	t.Parallel()
	s := testkit.NewSandbox(t)
	s.Servers(object{"s": mcptest.Stdio(t, mcptest.Script{Tools: mcptest.Tools("echo")}).Entry("alwaysAllow", []string{"echo"})})
	exits(t, s.Run("mcp", "test", "s"), 0, "autoApprove.mcp is off")
	for want, settings := range map[string]object{
		"asks: autoApprove.mcp is off":     autoApprove("enabled"),
		"asks: autoApprove.enabled is off": {"autoApprove": object{"enabled": false, "mcp": true}},
		"always allowed":                   autoApprove("enabled", "mcp"),
	} {
		s.Write(filepath.Join(s.Config, "config.json"), testkit.JSON(settings))
		exits(t, s.Run("mcp", "list", "s"), 0, want)
	}
}
