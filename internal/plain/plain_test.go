package plain_test

import (
	"testing"

	"pillion/internal/plain"
)

func TestHiddenCharactersAreSpelledOut(t *testing.T) {
	for _, c := range []struct{ text, exact, prose string }{
		{"a\n\tb é", "a\n\tb é", "a\n\tb é"},
		{"\x1b[2Jx\u009b", `\u001b[2Jx\u009b`, `\u001b[2Jx\u009b`},
		{"rm \u202egnp.x", `rm \u202egnp.x`, `rm \u202egnp.x`},
		{"safe\rrm", `safe\u000drm`, `safe\u000drm`},
		{"a\u200db\U000e0041", `a\u200db\U000e0041`, "a\u200db\U000e0041"},
		{"a\r\nb", "a\\u000d\nb", "a\nb"},
		{"\x9b", "\ufffd", "\ufffd"},
	} {
		if got := plain.Exact(c.text); got != c.exact {
			t.Errorf("Exact(%q) = %q, want %q", c.text, got, c.exact)
		}
		if got := plain.Prose(c.text); got != c.prose {
			t.Errorf("Prose(%q) = %q, want %q", c.text, got, c.prose)
		}
	}
}

func TestLine(t *testing.T) {
	for text, want := range map[string]string{"a\n  b": "a b", "ééééé": "ééééé", "éééééé": "éééé…"} {
		if got := plain.Line(text, 5); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
