package catalog_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"pillion/internal/api"
	"pillion/internal/catalog"
)

type allBut string

func (a allBut) ReachesServer(name string, _ []string) bool { return name != string(a) }
func (a allBut) ReachesTool(_, tool string) bool            { return tool != string(a) }

func nothingOff(_, _ string) bool { return false }

func server(name string, tools ...string) api.Server {
	s := api.Server{Name: name, Listed: true, State: api.ServerIdle}
	for _, tool := range tools {
		name, description, _ := strings.Cut(tool, ": ")
		s.Tools = append(s.Tools, api.ServerTool{Name: name, Description: description, Hash: tool, Schema: json.RawMessage(`{"type":"object"}`)})
	}
	return s
}

func TestNativeNamesAreLegalDistinctAndLookedUp(t *testing.T) {
	long := strings.Repeat("x", 100)
	servers := []api.Server{
		server("x-y", "t", "a.b/c", "a_b_c", long+"1", long+"2"), server("x_y", "t"),
		server("a", "b__c", "_d"), server("a__b", "c"), server("a_", "d"), server("1 é", "t"),
	}
	c := catalog.New(servers, allBut(""), nothingOff)
	for _, s := range servers {
		for _, tool := range s.Tools {
			name := catalog.NativeName(s.Name, tool.Name)
			gotServer, gotTool, _ := c.Native(name)
			if !regexp.MustCompile(`^[a-zA-Z][\w-]{0,63}$`).MatchString(name) || gotServer != s.Name || gotTool != tool.Name {
				t.Errorf("%s of %s is named %q, which leads to %s of %s", tool.Name, s.Name, name, gotTool, gotServer)
			}
		}
	}
	if got := catalog.NativeName("github", "create_issue"); got != "github__create_issue" {
		t.Errorf("got %s", got)
	}
}

func TestAnOddSchemaIsListedInThePromptInsteadOfAsAFunction(t *testing.T) {
	s := server("s", "plain", "odd", "mail")
	s.Tools[1].Schema = json.RawMessage(`{"oneOf":[{"type":"object"}]}`)
	s.Tools[2].Schema = json.RawMessage(`{"type":"object","properties":{"$filter":{"type":"string"}}}`)
	got := new(catalog.Presenter).Present(catalog.New([]api.Server{s}, allBut(""), nothingOff), catalog.Style{Native: true, Budget: 9999})
	if len(got.Functions) != 1 || got.Functions[0].Name != "s__plain" || !strings.Contains(got.Text, "- odd object") || !strings.Contains(got.Text, "- mail {$filter") {
		t.Errorf("got %+v", got)
	}
}

func TestWhatIsOutOfReachIsNeverNamed(t *testing.T) {
	c := catalog.New([]api.Server{server("hidden", "a"), server("open", "b", "hidden")}, allBut("hidden"), nothingOff)
	_, serverErr := c.Server("typo")
	_, toolErr := c.Tool(c.Servers[0], "typo")
	text := new(catalog.Presenter).Present(c, catalog.Style{Budget: 9999}).Text + serverErr.Error() + toolErr.Error()
	if strings.Contains(text, "hidden") || !strings.Contains(text, "Available servers: open") || !strings.Contains(text, "Available tools: b") {
		t.Error(text)
	}
}

func TestSearchRanks(t *testing.T) {
	servers := []api.Server{
		server("github", "list_issues: List issues in a repository", "create_issue_comment: Comment on an issue",
			"create_issue: Open a new issue", "searchRepositories: Find a repository by name"),
		server("jira", "create_issue: Create a ticket", "transition: Move a ticket to another status"),
		server("天气", "forecast: 查询天气预报"),
	}
	for query, want := range map[string]string{
		"create a github issue": "github\ntool_name: create_issue\n",
		"creating jira issues":  "jira\ntool_name: create_issue\n",
		"search repository":     "searchRepositories",
		"change ticket status":  "transition",
		"预报":                    "forecast",
	} {
		if got := catalog.Search(servers, query, 1); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%q found %q", query, got)
		}
	}
	servers[1].Instructions = "Name the project first."
	if got := catalog.Search(servers, "ticket status", 1); len(got) != 2 || !strings.Contains(got[1], "Name the project first.") {
		t.Errorf("the server's instructions are not in %q", got)
	}
	if got := catalog.Search(servers, "zebra", 5); len(got) != 0 {
		t.Errorf("zebra found %q", got)
	}
}
