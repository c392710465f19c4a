package define

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pillion/internal/secrets"
)

const credentialPrefix = "credential:"

// place is where in a definition a text stands. Key names the variable or header.
type place struct{ field, key string }

// rewritten returns a copy in which each text that may hold variables has passed through change, in a fixed order.
func (l Launch) rewritten(change func(at place, text string) string) Launch {
	each := func(field string, texts []string) []string {
		texts = slices.Clone(texts)
		for i, text := range texts {
			texts[i] = change(place{field: field}, text)
		}
		return texts
	}
	l.Command, l.Args = change(place{field: "command"}, l.Command), each("args", l.Args)
	l.Cwd, l.EnvFile = change(place{field: "cwd"}, l.Cwd), change(place{field: "envFile"}, l.EnvFile)
	l.URL, l.WatchPaths = change(place{field: "url"}, l.URL), each("watchPaths", l.WatchPaths)
	l.OAuth.ClientID = change(place{"oauth", "clientId"}, l.OAuth.ClientID)
	l.OAuth.ClientSecret = change(place{"oauth", "clientSecret"}, l.OAuth.ClientSecret)
	l.Env, l.Headers = maps.Clone(l.Env), maps.Clone(l.Headers)
	for _, name := range slices.Sorted(maps.Keys(l.Env)) {
		if value := l.Env[name]; value != nil {
			l.Env[name] = new(change(place{"env", name}, *value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Headers)) {
		l.Headers[name] = change(place{"headers", name}, l.Headers[name])
	}
	return l
}

// substitute replaces each ${…} for which replace reports true. Braces inside one nest; a result is not read again.
func substitute(text string, replace func(inside string) (string, bool)) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "${")
		end := closingBrace(rest)
		if !found || end < 0 {
			return out.String() + text
		}
		out.WriteString(before)
		if value, ok := replace(rest[:end]); ok {
			out.WriteString(value)
		} else {
			out.WriteString("${" + rest[:end+1])
		}
		text = rest[end+1:]
	}
}

func closingBrace(text string) int {
	depth := 0
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return -1
}

func isVariableName(name string) bool {
	return name != "" && name[0] > '9' && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
	})
}

// settleVariables respells the entry's variables in our dialect.
func (e *entryReader) settleVariables() error {
	var failure error
	launch := e.server.rewritten(func(at place, text string) string {
		if name, whole := strings.CutPrefix(text, credentialPrefix); whole {
			return "${credential:" + name + "}"
		}
		return substitute(text, func(inside string) (string, bool) {
			respelled, err := e.respell(at, inside)
			failure = cmp.Or(failure, err)
			return "${" + respelled + "}", true
		})
	})
	launch.Inputs = e.server.Inputs
	e.server.Launch = launch
	return failure
}

func (e *entryReader) respell(at place, inside string) (string, error) {
	switch inside {
	case "workspaceFolder", "workspaceFolderBasename", "userHome", "pathSeparator":
		return inside, nil
	case "workspaceRoot", "cwd", "CLAUDE_PROJECT_DIR":
		return "workspaceFolder", nil
	case "/":
		return "pathSeparator", nil
	}
	if name, _, _ := strings.Cut(inside, ":-"); isVariableName(name) && (at.field != "args" || e.dialect.BareInArgs && !e.expandsItself(inside)) {
		return "env:" + inside, nil
	}
	switch kind, name, _ := strings.Cut(inside, ":"); kind {
	case "input":
		return inside, e.useInput(name)
	case "config", "command", "workspaceFolder", "file":
		return inside, fmt.Errorf("${%s} has no value outside VS Code; write the value itself, or use ${env:NAME}", inside)
	}
	return inside, nil
}

// expandsItself reports whether the program is mcp-remote, which expands the variables that its entry gives it.
func (e *entryReader) expandsItself(variable string) bool {
	return e.server.Env[variable] != nil && strings.Contains(e.server.Line(), "mcp-remote")
}

// shellVariables reports $NAME in the values that no shell will read.
func (l Launch) shellVariables() (faults []error) {
	l.rewritten(func(at place, text string) string {
		err := secrets.CheckBraces(substitute(text, func(string) (string, bool) { return "_", true }))
		if err != nil && at.key != "" {
			faults = append(faults, fmt.Errorf("in %q, %w", at.key, err))
		}
		return text
	})
	return faults
}

// References lists the variables, secrets, inputs and commands whose values the server would get, such as "env:HOME".
func (l Launch) References() []string {
	var found []string
	l.rewritten(func(_ place, text string) string {
		return substitute(text, func(inside string) (string, bool) {
			kind, _, _ := strings.Cut(inside, ":")
			if slices.Contains([]string{"env", "credential", "input", "cmd"}, kind) && !slices.Contains(found, inside) {
				found = append(found, inside)
			}
			return "", false
		})
	})
	return found
}
