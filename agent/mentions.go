package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pillion/internal/action"
	"pillion/internal/api"
	"pillion/internal/catalog"
	"pillion/tools"
)

const (
	mcpPrefix       = "mcp:"
	mentionProblems = "problems"
	mentionChanges  = "git-changes"
	maxMentions     = 50
	// closers may follow a mention in a sentence.
	closers = `.,;:!?)]}'"`
)

// mention is a tool or resource that the user's latest message names; with neither, a whole server.
type mention struct{ server, tool, uri string }

type mentions []mention

func (m *mentions) hasResource(server, uri string) bool {
	return slices.Contains(*m, mention{server: server, uri: uri})
}

// turnsOn reports whether the message needs a tool, or with no tool the server, whatever the conversation has off.
func (m *mentions) turnsOn(server, tool string) bool {
	return slices.ContainsFunc(*m, func(named mention) bool {
		return named.server == server && (tool == "" || named.tool == tool || named == mention{server: server})
	})
}

// mentionsIn returns what follows each @ that begins a word, once each. Quotes hold a name with spaces.
func mentionsIn(text string) (names []string) {
	if !strings.Contains(text, "@") {
		return nil
	}
	for _, match := range regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`).FindAllStringSubmatch(text, -1) {
		if name := match[1] + match[2]; !slices.Contains(names, name) && len(names) < maxMentions {
			names = append(names, name)
		}
	}
	return names
}

// mentions attaches what the typed text names. A word that names nothing, such as a decorator, stays a word.
func (e *enricher) mentions(ctx context.Context) error {
	for _, name := range mentionsIn(e.step.Text) {
		var err error
		switch bare := strings.TrimRight(name, closers); {
		case strings.HasPrefix(name, mcpPrefix):
			err = e.mentionMCP(ctx, strings.TrimPrefix(name, mcpPrefix))
		case bare == mentionProblems:
			err = e.use(ctx, bare, "get_diagnostics", nil)
		case bare == mentionChanges:
			err = e.use(ctx, bare, "git_changes", nil)
		default:
			err = e.mentionPath(ctx, name, bare)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// mentionPath takes other tools' spellings too: a / for the workspace, and lines as :10-20 or #L10.
func (e *enricher) mentionPath(ctx context.Context, name, bare string) error {
	parts := regexp.MustCompile(`^(.*?)(?:(?::|#L)(\d{1,9})(?:-L?(\d{1,9})|:\d+)?)?$`).FindStringSubmatch(bare)
	for _, spelling := range []string{strings.TrimPrefix(name, "/"), strings.TrimPrefix(bare, "/"), strings.TrimPrefix(parts[1], "/"), name, bare, parts[1]} {
		path, err := e.Workspace.Resolve(e.task.id, spelling)
		if err != nil || spelling == "" {
			continue
		}
		arguments := map[string]any{"path": spelling}
		info, err := os.Stat(path.Abs)
		if err == nil && info.IsDir() {
			return e.use(ctx, spelling, "list_files", arguments)
		}
		if _, unsaved := e.Workspace.Unsaved()[path.Abs]; err != nil && !unsaved {
			continue
		}
		if last, err := strconv.Atoi(parts[3]); err == nil && !strings.HasSuffix(spelling, parts[3]) {
			first, _ := strconv.Atoi(parts[2])
			arguments["offset"], arguments["limit"] = max(first, 1), max(last-first+1, 1)
		}
		return e.use(ctx, spelling, "read_file", arguments)
	}
	if strings.Contains(bare, "/") && filepath.Ext(parts[1]) != "" {
		return e.notice("@" + bare + " names no file, so nothing was attached.")
	}
	return nil
}

// use runs a tool for a mention. The user may show files to any mode, but a server only to one that reaches it.
func (e *enricher) use(ctx context.Context, name, toolName string, arguments map[string]any) error {
	tool, ok := e.tool(toolName)
	if !ok {
		return e.notice("@" + name + " needs one of Pillion's editor plugins, and was left out.")
	}
	text, err := json.Marshal(arguments)
	if err != nil {
		return err
	}
	return e.fetch(ctx, name, request{tool: toolName, arguments: string(text),
		describe: func(ctx context.Context, call tools.Call) (action.Group, tools.Plan, error) {
			plan, err := e.describeWith(ctx, tool, call, string(text))
			if tool.Group == action.GroupRead {
				return action.GroupAlways, plan, err
			}
			return tool.Group, plan, err
		},
	})
}

func (e *enricher) mentionMCP(ctx context.Context, name string) error {
	mode, err := e.enterMode(ctx)
	if err != nil {
		return err
	}
	// The conversation's own switches are what a mention overrides.
	usable := catalog.New(e.Hub.Servers(), mode, func(_, _ string) bool { return false })
	server, rest, err := serverOf(usable, name)
	if err != nil {
		return e.unusableMention(name, err)
	}
	bare := strings.TrimRight(rest, closers)
	tool, err := usable.Tool(server, bare)
	switch {
	case err == nil:
		e.mentioned = append(e.mentioned, mention{server: server.Name, tool: tool.Name})
		e.attach("an MCP tool that the user wants you to call with use_mcp_tool", catalog.Definition(server.Name, tool))
	case strings.Contains(bare, ":"):
		if slices.ContainsFunc(server.Resources, func(resource api.Resource) bool { return resource.URI == rest }) {
			bare = rest
		}
		e.mentioned = append(e.mentioned, mention{server: server.Name, uri: bare})
		return e.use(ctx, bare, "access_mcp_resource", map[string]any{"server_name": server.Name, "uri": bare})
	case bare == "" || !server.Listed:
		e.mentioned = append(e.mentioned, mention{server: server.Name})
		return e.use(ctx, "the MCP server "+server.Name, "find_mcp_tools", map[string]any{"server_name": server.Name})
	default:
		return e.unusableMention(name, err)
	}
	return nil
}

func (e *enricher) unusableMention(name string, cause error) error {
	text := fmt.Sprintf("@%s%s cannot be used: %v", mcpPrefix, name, cause)
	e.attachments = append(e.attachments, "("+text+")")
	return e.notice(text)
}

// serverOf splits "server:rest". A server's name may hold a colon, so the longest that fits wins.
func serverOf(usable catalog.Catalog, name string) (server api.Server, rest string, err error) {
	serverName, rest, _ := strings.Cut(name, ":")
	serverName = strings.TrimRight(serverName, closers)
	for _, known := range usable.Servers {
		if after, ok := strings.CutPrefix(name+":", known.Name+":"); ok && len(known.Name) > len(serverName) {
			serverName, rest = known.Name, strings.TrimSuffix(after, ":")
		}
	}
	server, err = usable.Server(serverName)
	return server, rest, err
}
