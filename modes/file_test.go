package modes

import (
	"fmt"
	"strings"
	"testing"
)

const docsYAML = `customModes:
  - slug: docs-writer
    name: 📝 Docs
    roleDefinition: >-
      You write
      the manual.
    groups:
      - read
      - - edit
        - fileRegex: \.mdx?$
      - browser
      - mcp
    allowedMcpServers: [github]
    source: project
`

func parseText(text string) (described, problems string) {
	modes, found, err := parser(ScopeProject)("f", []byte(text))
	for _, mode := range modes {
		if mode.fault == nil {
			described += trustRequest(mode).Detail
		}
	}
	for _, problem := range found {
		problems += problem.Error() + "\n"
	}
	if err != nil {
		problems += err.Error()
	}
	return described, problems
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want, _ := parseText(docsYAML)
	for _, part := range []string{"📝 Docs", "You write the manual.", "read, edit, mcp", `/\.mdx?$/`, "use: github."} {
		if !strings.Contains(want, part) {
			t.Fatalf("no %q in %s", part, want)
		}
	}
	for name, text := range map[string]string{
		"CRLF":            strings.ReplaceAll(docsYAML, "\n", "\r\n"),
		"no-break spaces": strings.ReplaceAll(docsYAML, " ", "\u00a0"),
		"zero-width":      strings.ReplaceAll(docsYAML, "read", "read\u200b"),
		"document marks":  "# mine\n---\n" + docsYAML + "---\n",
		"anchor":          strings.Replace("servers: &s [github]\n"+docsYAML, "Servers: [github]", "Servers: *s", 1),
		"JSON": "// mine\n{\"customModes\": [{\n\t\"slug\": \"docs-writer\", \"name\": \"\\ud83d\\udcdd Docs\", \"roleDefinition\": \"You write the manual.\"," +
			`"groups": ["read", ["edit", {"fileRegex": "\\.mdx?$"}], ["mcp", {"servers": ["github"]}],]}]}`,
	} {
		if got, problems := parseText(text); got != want || problems != "" {
			t.Errorf("%s: got %s%s", name, got, problems)
		}
	}
	for _, empty := range []string{"", "# none yet\n", "customModes:\n", "customModes: []", "{}", "---\n"} {
		if got, problems := parseText(empty); got+problems != "" {
			t.Errorf("%q: got %s%s", empty, got, problems)
		}
	}
}

func TestAFaultyModeIsSkippedAndNamed(t *testing.T) {
	for groups, want := range map[string]string{
		"[raed]":                            `no group "raed"`,
		"read":                              `it needs "groups"`,
		"[edit, [edit, {fileRegex: a}]]":    "listed twice",
		"[{edit: {fileRegex: a}}]":          "a group is a name",
		"[[edit, {fileregex: a}]]":          `option "fileregex"`,
		"[[read, {fileRegex: a}]]":          `read cannot honour the option "fileRegex"`,
		"[[edit, {fileRegex: '*.md'}]]":     "not a glob",
		"[[edit, {fileRegex: '/md$/'}]]":    "between slashes",
		"[[edit, {fileRegex: }]]":           "is empty",
		"[[edit, {fileRegex: ‘a’}]]":        "curly quotes",
		"[[mcp, {servers: github}]]":        "list of names",
		"[[mcp, {tools: [a]}]]":             "a list for each server",
		"[mcp]\n    allowedMCPServers: [a]": `"allowedMCPServers" is not known`,
	} {
		got, problems := parseText(docsYAML + "  - slug: bad\n    roleDefinition: r\n    groups: " + groups + "\n")
		at := fmt.Sprintf(`f:%d: mode "bad" is skipped`, 17+strings.Count(groups, "\n"))
		if !strings.Contains(got, "docs-writer") || strings.Contains(got, "bad") || !strings.Contains(problems, want) || !strings.HasPrefix(problems, at) {
			t.Errorf("%s: problems = %s", groups, problems)
		}
	}
}

func TestFaultsNameLineAndCure(t *testing.T) {
	for text, want := range map[string]string{
		"customModes:\n\t- slug: a":                                "f:2: not valid YAML",
		"customModes:\n  - slug: a\n    name: a: b\n":              "f:3: not valid YAML",
		"{\"customModes\": [\n{\"slug\": \"a\" \"name\": \"b\"}]}": "f:2: not valid JSON",
		strings.Repeat("[", 500_000):                               "nested too deep",
		strings.Repeat("- ", 500_000):                              "nested too deep",
		"- slug: a":                                                `f:1: the file must hold "customModes:"`,
		"customModes:\n- a":                                        "f:2: mode 1 is skipped",
		"customModes:\n- slug: my mode":                            "letters, digits and hyphens",
		"customModes: [caf\xe9]":                                   "save it as UTF-8",
		docsYAML + "---\n" + docsYAML:                              "f:16: a second document",
		docsYAML + docsYAML[13:]:                                   "f:15: mode \"docs-writer\" is skipped: an earlier mode",
		docsYAML + "    whentouse: x":                              `f:15: mode "docs-writer": the key "whentouse" is not known`,
		strings.Repeat("#", MaxFileSize+1):                         "over the limit",
	} {
		if _, problems := parseText(text); !strings.Contains(problems, want) {
			t.Errorf("%.40q: got %s", text, problems)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(docsYAML)
	f.Add(`{"customModes": [{"slug": "a", "roleDefinition": "r", "groups": [["mcp", {"tools": {"a.b": 1}}]]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		modes, _, _ := parser(ScopeUser)("f", []byte(text))
		for _, mode := range modes {
			if !slugForm.MatchString(mode.Slug) || mode.GainsOver(mode) {
				t.Errorf("loaded %+v", mode)
			}
		}
	})
}
