package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Mask stands in for a secret. It needs no escape in JSON.
const Mask = "[secret masked by Pillion]"

// MinLength is the length of the shortest value that is masked. Shorter ones occur in ordinary text.
const MinLength = 8

const minLineLength = 16

// Masker replaces secrets in text with [Mask]. The zero value knows none yet, and a nil one masks nothing.
type Masker struct {
	// MasksWords makes [Masker.AddFound] take a well-known stand-in for a secret too. It suits text that is all config.
	MasksWords bool

	refresh func() <-chan struct{}

	mu    sync.Mutex
	forms []string // only ever appended to, so a copy of the slice may be read without mu
	short sync.Map // the values that are too short or too common to mask
}

// Add makes the masker hide values, as they are and as JSON, URLs and base64 spell them.
func (m *Masker) Add(values ...string) {
	if m == nil {
		return
	}
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) < MinLength {
			m.short.Store(value, true)
		} else if m.addForms(spellings(value)) {
			m.addInner(value)
		}
	}
}

// AddNamed adds the secrets that [Find] sees in the value of a variable, header or field.
func (m *Masker) AddNamed(name, value string) { m.AddFound(Find(name, value)...) }

// AddFound is [Masker.Add] for values that only look like secrets, and so may be well-known stand-ins.
func (m *Masker) AddFound(values ...string) {
	for _, value := range values {
		if m != nil && !m.MasksWords && isStandIn(value) {
			m.short.Store(value, true)
		} else {
			m.Add(value)
		}
	}
}

func (m *Masker) addForms(forms []string) (added bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, form := range forms {
		if !slices.Contains(m.forms, form) {
			m.forms, added = append(m.forms, form), true
		}
	}
	return added
}

// addInner adds the parts that also travel alone: a header's token, the secrets in a JSON document or
// an address, and a key's lines, which are shown with line numbers between them.
func (m *Masker) addInner(value string) {
	if m.AddNamed("value", value); json.Valid([]byte(value)) {
		return
	}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minLineLength && !strings.HasPrefix(line, "-----") {
			m.addForms([]string{line})
		}
	}
}

func spellings(value string) []string {
	unquote := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	forHTML, _ := json.Marshal(value) // a string always encodes
	plain := unquote(strconv.Quote(value))
	query := url.QueryEscape(value)
	return []string{
		value, strings.ReplaceAll(value, "\n", "\r\n"),
		plain, strings.ReplaceAll(plain, "/", `\/`), unquote(string(forHTML)), unquote(strconv.QuoteToASCII(value)),
		query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value),
		base64.RawStdEncoding.EncodeToString([]byte(value)),
	}
}

// current returns the forms to hide, stored secrets included.
func (m *Masker) current() []string {
	if m != nil && m.refresh != nil {
		if loaded := m.refresh(); loaded != nil {
			<-loaded
		}
	}
	return m.known()
}

// known returns the forms to hide without waiting for a keyring.
func (m *Masker) known() []string {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.forms
}

// Mask returns text with every secret replaced.
func (m *Masker) Mask(text string) string {
	return maskAll(text, m.current())
}

// Reveals reports whether text holds a secret.
func (m *Masker) Reveals(text string) bool {
	return slices.ContainsFunc(m.current(), func(form string) bool { return strings.Contains(text, form) })
}

// HoldsVariable reports whether an environment variable would give a secret away.
func (m *Masker) HoldsVariable(name, value string) bool {
	// Nothing runs without these, and a stand-in key such as lm-studio is a folder's name too.
	if m == nil || value == "" || slices.Contains([]string{"PATH", "HOME"}, strings.ToUpper(name)) {
		return false
	}
	if m.Reveals(value) {
		return true
	}
	_, short := m.short.Load(strings.TrimSpace(value))
	return short && isSecret(name, value)
}

func maskAll(text string, forms []string) string {
	masked, _ := maskPrefix(text, forms, len(text), 0)
	return masked
}

// maskPrefix masks text[:end], of which a mask already stands for the first covered bytes. It also
// returns how many bytes after end its last mask stands for. Secrets that overlap share one mask.
func maskPrefix(text string, forms []string, end, covered int) (string, int) {
	spans := find(text, forms)
	if len(spans) == 0 && covered == 0 {
		return text[:end], 0
	}
	var masked strings.Builder
	for _, s := range spans {
		if s.start >= end {
			break
		}
		if s.start >= covered {
			masked.WriteString(text[covered:s.start])
			masked.WriteString(Mask)
		}
		covered = max(covered, s.end)
	}
	masked.WriteString(text[min(covered, end):end])
	return masked.String(), max(covered-end, 0)
}

type span struct{ start, end int }

func find(text string, forms []string) (spans []span) {
	for _, form := range forms {
		for from := 0; ; from++ {
			i := strings.Index(text[from:], form)
			if i < 0 {
				break
			}
			from += i
			spans = append(spans, span{from, from + len(form)})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}
