package webpage

import "testing"

func TestParseShowsTheHostThatWouldBeContacted(t *testing.T) {
	for address, want := range map[string]string{
		" Docs.Example/a#b ":             "https://docs.example/a",
		"http://[::1]:8080/?q=a b":       "http://[::1]:8080/?q=a%20b",
		"https://bücher.example":         "https://xn--bcher-kva.example",
		"https://good.example@b.example": "",
		"file:///notes":                  "",
		"":                               "",
	} {
		if parsed, err := Parse(address); (err != nil) != (want == "") || err == nil && parsed.String() != want {
			t.Errorf("%q: got %v, %v; want %q", address, parsed, err, want)
		}
	}
}
