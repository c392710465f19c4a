package define

import (
	"errors"
	"net/url"
	"os"
	"slices"
	"strings"

	"pillion/internal/secrets"
)

// CheckURL refuses what cannot be a server's address. Its error does not quote the text, which may hold a key.
func CheckURL(text string) error {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return errors.New(`"url" must be an address that starts with https:// or http://`)
	}
	return nil
}

// Line returns the command line or URL just as it is defined.
func (l Launch) Line() string {
	if l.Command == "" {
		return l.URL
	}
	return JoinWords(append([]string{l.Command}, l.Args...))
}

// Display is [Launch.Line] without the keys and passwords that were typed into the definition.
func (l Launch) Display() string {
	typed := secrets.Masker{MasksWords: true}
	l.maskTyped(&typed)
	return typed.Mask(l.Line())
}

// MaskKnown tells the masker the secrets that are known without a start: those typed in, and those in our environment.
func (l Launch) MaskKnown(masker *secrets.Masker) {
	l.rewritten(func(_ place, text string) string {
		return substitute(text, func(inside string) (string, bool) {
			reference, isVariable := strings.CutPrefix(inside, "env:")
			if !isVariable {
				return "", false
			}
			name, _, _ := strings.Cut(reference, ":-")
			masker.AddNamed(name, os.Getenv(name))
			return os.Getenv(name), true
		})
	}).maskTyped(masker)
}

func (l Launch) maskTyped(masker *secrets.Masker) {
	l.eachNamedValue(func(name, value string) {
		if !strings.Contains(value, "${") {
			masker.AddNamed(name, value)
		}
	})
}

// eachNamedValue visits the values that stand under a name, which tells whether they are secret.
func (l Launch) eachNamedValue(visit func(name, value string)) {
	named := func(name, value string) {
		// Only the token of "Bearer token" is secret, and a server may echo it alone.
		if scheme, token, ok := strings.Cut(value, " "); ok && slices.Contains([]string{"bearer", "basic", "token"}, strings.ToLower(scheme)) {
			name, value = "token", token
		}
		visit(name, strings.TrimSpace(value))
		eachURLValue(value, visit)
	}
	named("url", l.URL)
	named("secret", l.OAuth.ClientSecret)
	for name, value := range l.Env {
		if value != nil {
			named(name, *value)
		}
	}
	for name, value := range l.Headers {
		named(name, value)
	}
	flag := ""
	for _, arg := range l.Args {
		if strings.HasPrefix(arg, "-") {
			flag = ""
		}
		named(flag, arg)
		if at := strings.IndexAny(arg, "=:"); at > 0 {
			named(arg[:at], strings.TrimSpace(arg[at+1:]))
		}
		if flag = ""; strings.HasPrefix(arg, "--") && !strings.Contains(arg, "=") {
			flag = arg
		}
	}
}

func eachURLValue(text string, visit func(name, value string)) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" {
		return
	}
	password, _ := parsed.User.Password()
	visit("password", password)
	for name, values := range parsed.Query() {
		for _, value := range values {
			visit(name, value)
		}
	}
}
