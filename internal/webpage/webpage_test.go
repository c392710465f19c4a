package webpage

import (
	"net/url"
	"testing"
)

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

func TestMarkdownKeepsTheMeaning(t *testing.T) {
	const head = "<table><tr><th>Min</th><th>Max</th><th>Note</th></tr><tr><td>1</td><td>60</td>"
	for source, want := range map[string]string{
		head + "<td>a<br>b</td></tr></table>":                                   "| Min | Max | Note |\n|---|---|---|\n| 1 | 60 | a  <br />b |",
		head + "<td><ul><li>a</li></ul></td></tr></table>":                      "Min | Max | Note\n\n1 | 60 | - a",
		"2<sup>31</sup> in <del>v1</del> v2":                                    "2^31 in ~~v1~~ v2",
		"2<sup>n+1</sup>":                                                       "2^(n+1)",
		"<table><tr><td><pre>1</pre></td><td><pre>f(a)</pre></td></tr></table>": "```\n1\n```\n\n```\nf(a)\n```",
		"<main hidden>Loading</main><main>real</main>":                          "real",
	} {
		if got, err := toMarkdown(t.Context(), source, &url.URL{}); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", source, got, err, want)
		}
	}
}
