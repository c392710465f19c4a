package secrets

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	reference  = regexp.MustCompile(`\$\{(env|credential):([^}]*)\}`)
	secretName = regexp.MustCompile(`(?i)(token|secret|password|passwd|apikey|authorization|(^|[^a-z])(key|pat|pass|auth|credentials?))$|secret`)
)

// Expand replaces ${env:X} and ${credential:NAME}; a text that is wholly credential:NAME means the
// same. What it puts in is not expanded again. A variable with a name such as X_TOKEN is masked from then on.
func (v *Vault) Expand(text string) (string, error) {
	if name, ok := strings.CutPrefix(text, "credential:"); ok {
		return v.Get(strings.TrimSpace(name))
	}
	var failure error
	expanded := reference.ReplaceAllStringFunc(text, func(match string) string {
		parts := reference.FindStringSubmatch(match)
		lookUp := v.Get
		if parts[1] == "env" {
			lookUp = v.variable
		}
		value, err := lookUp(strings.TrimSpace(parts[2]))
		failure = cmp.Or(failure, err)
		return value
	})
	if failure != nil {
		return "", failure
	}
	return expanded, nil
}

func (v *Vault) variable(name string) (string, error) {
	value, ok := os.LookupEnv(name)
	if !ok {
		return "", fmt.Errorf("the environment variable %s is not set; set it where Pillion or its editor starts, "+
			"or use `pillion secret set NAME` and ${credential:NAME}", name)
	}
	v.masker.AddNamed(name, value)
	return value, nil
}

// AddNamed adds the value of a variable, header or field if its name says that it is a secret, as
// GITHUB_TOKEN and Authorization do and HOME does not. The path of a key file is no secret.
func (m *Masker) AddNamed(name, value string) {
	if !secretName.MatchString(name) {
		return
	}
	if filepath.IsAbs(value) {
		if _, err := os.Stat(value); err == nil {
			return
		}
	}
	if m != nil && !m.MasksWords && isStandIn(value) {
		m.short.Store(value, true)
		return
	}
	m.Add(value)
}

// isStandIn knows the words that manuals give where a password or key has to be filled in but guards nothing.
// They are public, and occur in ordinary text, which masking them would garble.
func isStandIn(value string) bool {
	return slices.Contains([]string{
		"password", "postgres", "changeme", "minioadmin",
		"anything", "whatever", "placeholder", "lm-studio", "not-needed", "sk-no-key-required",
	}, value)
}
