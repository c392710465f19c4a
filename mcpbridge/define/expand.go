package define

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pillion/internal/config"
	"pillion/internal/secrets"
)

// Values is where variables get their values.
type Values struct {
	Workspace  string
	Credential func(name string) (string, error)
	Input      func(Input) (string, error)
	// Run returns what a shell line prints.
	Run func(line string) (string, error)
	// Masker is told each value that must not be shown.
	Masker *secrets.Masker
}

// Expand returns the definition as it is launched: variables expanded, paths absolute, and
// what envFile and headersHelper give merged in. The result is never stored.
func (l Launch) Expand(values Values) (Launch, error) {
	var failure error
	launch := l.rewritten(func(at place, text string) string {
		return substitute(text, func(inside string) (string, bool) {
			if failure != nil {
				return "", false
			}
			value, known, err := values.lookUp(inside, at, l.Inputs)
			failure = err
			return value, known
		})
	})
	if failure != nil {
		return Launch{}, failure
	}
	launch.resolvePaths(values.Workspace)
	if err := cmp.Or(launch.mergeEnvFile(), launch.mergeHelperHeaders(values)); err != nil {
		return Launch{}, err
	}
	launch.maskTyped(values.Masker)
	return launch, launch.checkRemote()
}

func (v Values) lookUp(inside string, at place, inputs []Input) (value string, known bool, err error) {
	switch kind, name, _ := strings.Cut(inside, ":"); kind {
	case "workspaceFolder":
		value = v.Workspace
	case "workspaceFolderBasename":
		value = filepath.Base(v.Workspace)
	case "pathSeparator":
		value = string(filepath.Separator)
	case "userHome":
		value, err = os.UserHomeDir()
	case "env":
		value, err = v.variable(name, at)
	case "credential":
		value, err = v.Credential(name)
	case "input":
		input := Input{ID: name, Password: true}
		if i := slices.IndexFunc(inputs, func(input Input) bool { return input.ID == name }); i >= 0 {
			input = inputs[i]
		}
		value, err = v.Input(input)
	case "cmd":
		value, err = v.Run(strings.TrimSpace(name))
		value = strings.TrimSpace(value)
		v.Masker.AddNamed("password", value) // It is one, unless it is a path.
	default:
		return "", false, nil
	}
	return value, true, err
}

func (v Values) variable(reference string, at place) (string, error) {
	name, fallback, hasFallback := strings.Cut(reference, ":-")
	value, set := os.LookupEnv(name)
	switch {
	case value == "" && hasFallback:
		return fallback, nil
	case !set:
		return "", fmt.Errorf("the variable %s, which its %q uses, is not set; set it where the editor starts, or use ${credential:NAME} with `pillion secret set NAME`", name, at.field)
	}
	v.Masker.AddNamed(name, value)
	return value, nil
}

func (l *Launch) resolvePaths(workspace string) {
	l.Command, l.Cwd = underHome(l.Command), absolute(l.Cwd, workspace)
	if l.EnvFile != "" {
		l.EnvFile = absolute(l.EnvFile, workspace)
	}
	for i, path := range l.WatchPaths {
		l.WatchPaths[i] = absolute(path, workspace)
	}
}

func underHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

func absolute(path, base string) string {
	if path = underHome(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(base, path)
}

func (l *Launch) mergeEnvFile() error {
	if l.EnvFile == "" {
		return nil
	}
	text, err := config.ReadText(l.EnvFile)
	if _, missing := os.Stat(l.EnvFile); err != nil || missing != nil {
		return fmt.Errorf(`cannot read its "envFile": %w`, cmp.Or(err, missing))
	}
	if l.Env == nil {
		l.Env = map[string]*string{}
	}
	for name, value := range ParseEnvFile(text) {
		if _, own := l.Env[name]; !own {
			l.Env[name] = &value
		}
	}
	return nil
}

func (l *Launch) mergeHelperHeaders(values Values) error {
	if l.HeadersHelper == "" {
		return nil
	}
	printed, err := values.Run(l.HeadersHelper)
	if err != nil {
		return err
	}
	if json.Unmarshal([]byte(printed), &l.Headers) != nil {
		return errors.New(`its "headersHelper" must print a JSON object whose values are text`)
	}
	return nil
}

func (l Launch) checkRemote() error {
	if l.Command != "" {
		return nil
	}
	for name, value := range l.Headers {
		if strings.ContainsAny(strings.TrimSpace(value), "\r\n\x00") {
			return fmt.Errorf("the value of the header %s holds a line break; remove it", name)
		}
	}
	return CheckURL(l.URL)
}
