package modes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2/v2"

	"pillion/internal/action"
	"pillion/internal/wildcard"
)

// matchLimit ends a regex that backtracks without end. The path then counts as not matching.
const matchLimit = time.Second

// fileLimit is the edit group's fileRegex.
type fileLimit struct {
	pattern, description string
	compiled             func() (*regexp2.Regexp, error)
}

func newFileLimit(pattern, description string) *fileLimit {
	return &fileLimit{pattern, description, sync.OnceValues(func() (*regexp2.Regexp, error) {
		re, err := regexp2.Compile(pattern, regexp2.ECMAScript)
		if err == nil {
			re.MatchTimeout = matchLimit
		}
		return re, err
	})}
}

func (l *fileLimit) firstRefused(a action.Action) (path string, found bool) {
	if l == nil || a.Kind != action.Edit {
		return "", false
	}
	paths := slices.Clone(a.Paths)
	for _, change := range a.Changes {
		paths = append(paths, change.Path)
		if change.Operation == action.Move {
			paths = append(paths, change.To)
		}
	}
	for _, path := range paths {
		if !l.allows(path.Rel) {
			return path.Rel, true
		}
	}
	return "", false
}

func (l *fileLimit) allows(path string) bool {
	re, err := l.compiled()
	if err != nil {
		return false
	}
	matched, err := re.MatchString(path)
	return matched && err == nil
}

func (l *fileLimit) within(other *fileLimit) bool {
	return other == nil || l != nil && l.pattern == other.pattern
}

func (l *fileLimit) inWords() string {
	if l.description == "" {
		return fmt.Sprintf("It may change only files whose path matches /%s/.", l.pattern)
	}
	return fmt.Sprintf("It may change only files whose path matches /%s/ (%s).", l.pattern, l.description)
}

// mcpLimit is the mcp group's options. Names of servers are exact; in those of tools * matches any text.
type mcpLimit struct {
	servers []string            // nil allows all, and empty none
	tools   map[string][]string // a server that is no key has all its tools
}

// NamedServers returns the servers that the mode's limits name.
func (m Mode) NamedServers() []string {
	names := slices.AppendSeq(slices.Clone(m.mcp.servers), maps.Keys(m.mcp.tools))
	slices.Sort(names)
	return slices.Compact(names)
}

func (l mcpLimit) allowsServer(name string) bool {
	return l.servers == nil || slices.Contains(l.servers, name)
}

func (l mcpLimit) allowsTool(server, tool string) bool {
	patterns, limited := l.tools[server]
	return !limited || wildcard.Any(patterns, tool)
}

func (l mcpLimit) within(other mcpLimit) bool {
	if other.servers != nil && (l.servers == nil || !all(l.servers, other.allowsServer)) {
		return false
	}
	for server := range other.tools {
		patterns, limited := l.tools[server]
		if !limited {
			patterns = []string{"*"}
		}
		// A pattern that matches another as text, * included, matches all that the other does.
		if l.allowsServer(server) && !all(patterns, func(pattern string) bool { return other.allowsTool(server, pattern) }) {
			return false
		}
	}
	return true
}

func (l mcpLimit) inWords() (sentences []string) {
	if l.servers != nil {
		sentences = append(sentences, "MCP servers that it may use: "+listed(l.servers)+".")
	}
	for _, server := range slices.Sorted(maps.Keys(l.tools)) {
		if l.allowsServer(server) {
			sentences = append(sentences, fmt.Sprintf("Tools of %s that it may use: %s.", server, listed(l.tools[server])))
		}
	}
	return sentences
}

func listed(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return strings.Join(names, ", ")
}

func all(items []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !holds(item) })
}
