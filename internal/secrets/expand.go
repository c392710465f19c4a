package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
)

var (
	reference     = regexp.MustCompile(`\$\{[^}]*\}?`)
	variableForm  = regexp.MustCompile(`^(?:env:\s*([^:]+?)|([A-Za-z_]\w*))\s*(:-.*)?$`)
	shellVariable = regexp.MustCompile(`(^|\s)\$[A-Z_][A-Z0-9_]*($|[/:\s])`)
)

// CheckBraces refuses $NAME, which only a shell reads. Its error does not quote the text, which may be a key.
func CheckBraces(text string) error {
	if shellVariable.MatchString(text) {
		return errors.New("$NAME is not read as a variable; write ${env:NAME}")
	}
	return nil
}

// Expand replaces ${env:X} or ${X}, either with :-default, and ${credential:NAME}; a text that is wholly
// credential:NAME means the same. Any other variable is an error. What it puts in is not expanded again.
// A variable with a name such as X_TOKEN is masked from then on.
func (v *Vault) Expand(text string) (string, error) {
	if name, ok := strings.CutPrefix(text, "credential:"); ok {
		return v.Get(strings.TrimSpace(name))
	}
	failure := CheckBraces(reference.ReplaceAllString(text, "_"))
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		value, err := v.lookUp(match)
		failure = cmp.Or(failure, err)
		return value
	})
	if failure != nil {
		return "", failure
	}
	return expanded, nil
}

func (v *Vault) lookUp(reference string) (string, error) {
	inside, closed := strings.CutSuffix(reference[len("${"):], "}")
	if !closed {
		return "", errors.New("a ${ has no closing }")
	}
	if name, ok := strings.CutPrefix(inside, "credential:"); ok {
		return v.Get(strings.TrimSpace(name))
	}
	parts := variableForm.FindStringSubmatch(inside)
	if parts == nil {
		kind, _, _ := strings.Cut(inside, ":")
		return "", fmt.Errorf("${%s:…} does not work here; use ${env:NAME}, or `pillion secret set NAME` and ${credential:NAME}", kind)
	}
	name := parts[1] + parts[2]
	value, set := os.LookupEnv(name)
	if fallback, has := strings.CutPrefix(parts[3], ":-"); has && value == "" {
		return fallback, nil
	}
	if !set {
		return "", fmt.Errorf("the environment variable %s is not set; set it where Pillion or its editor starts, "+
			"or use `pillion secret set NAME` and ${credential:NAME}", name)
	}
	v.masker.AddNamed(name, value)
	return value, nil
}
