package tools

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

func TestFetchURL(t *testing.T) {
	pages := map[string][2]string{
		"/docs/page": {"text/html", `<title>The  guide</title><nav>Menu</nav><script>track()</script><div>Banner</div><main><h1>Install</h1>` + strings.Repeat(" ", 2000) +
			`<p>Café <a href="next">on</a><img src="data:image/png;base64,AAAA"></p><pre><code>go build</code></pre>` +
			`<table><tr><th>a</th></tr><tr><td>1</td></tr></table></main>`},
		"/latin": {"text/plain; charset=iso-8859-1", "caf\xe9"},
		"/json":  {"application/json", `{"a":"<b>"}`},
		"/zip":   {"application/zip", "PK\x03\x04\x00"},
		"/huge":  {"text/plain", strings.Repeat("x", 6<<20)},
	}
	redirects := map[string]string{"/moved": "/json", "/loop": "/loop", "/file": "file:///nowhere"}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if page, ok := pages[request.URL.Path]; ok {
			w.Header().Set("Content-Type", page[0])
			fmt.Fprint(w, page[1])
		} else if to, ok := redirects[request.URL.Path]; ok {
			http.Redirect(w, request, to, http.StatusFound)
		} else {
			http.NotFound(w, request)
		}
	}))
	defer server.Close()
	r := newFileRig(t, nil)
	fetch := func(path string) string { return r.call("fetch_url", "url", server.URL+path) }
	r.equal(fetch("/docs/page"), "Title: The guide\n\n# Install\n\nCafé [on]("+server.URL+"/docs/next)\n\n```\ngo build\n```\n\n| a |\n|---|\n| 1 |")
	r.equal(fetch("/latin"), "café")
	r.equal(fetch("/moved"), `{"a":"<b>"}`)
	r.holds(fetch("/zip"), "not text but application/zip")
	r.holds(fetch("/huge"), "over 5 MiB")
	r.holds(fetch("/loop"), "more than 10 times")
	r.holds(fetch("/file"), "not an http or https URL")
	r.holds(fetch("/absent"), "answered 404 Not Found")
}

func TestARedirectToAnotherHostGoesBackToTheGate(t *testing.T) {
	var reached atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		reached.Store(true)
		fmt.Fprint(w, "there")
	}))
	defer other.Close()
	first := httptest.NewServer(http.RedirectHandler(other.URL+"/x", http.StatusMovedPermanently))
	defer first.Close()
	r := newFileRig(t, nil)
	result, err := r.plan("fetch_url", "url", first.URL).Run(t.Context())
	if err != nil || result.Next == nil || reached.Load() {
		t.Fatalf("got %+v, %v; the other host was reached: %v", result, err, reached.Load())
	}
	r.equal(result.Next.Action.Fetch.Host, other.Listener.Addr().String())
	r.equal(r.finish(*result.Next), "there")
}
