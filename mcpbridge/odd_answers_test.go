package mcpbridge_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"pillion/internal/testkit"
	"pillion/internal/testkit/mcptest"
)

// oddAnswer is an HTTP answer. ID in its body stands for the request's id.
type oddAnswer struct {
	status     int
	kind, body string
}

// answerWhere returns a guard that gives the answer to each POST that holds the text, and counts them.
func answerWhere(text string, answer oddAnswer, before func()) (func(http.Handler) http.Handler, *atomic.Int32) {
	var count atomic.Int32
	return intercept(func(w http.ResponseWriter, request *http.Request) bool {
		body, _ := io.ReadAll(request.Body)
		if request.Body = io.NopCloser(bytes.NewReader(body)); !bytes.Contains(body, []byte(text)) {
			return false
		}
		if count.Add(1); before != nil {
			before()
		}
		w.Header().Set("Content-Type", answer.kind)
		w.WriteHeader(answer.status)
		fmt.Fprint(w, strings.ReplaceAll(answer.body, "ID", gjson.GetBytes(body, "id").Raw))
		return true
	}), &count
}

const (
	asJSON   = "application/json"
	asEvents = "text/event-stream"
)

func rpcError(id, message string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"error":{"code":-32000,"message":"` + message + `"}}`
}

func TestAFailedCallIsNotTakenForAForgottenSession(t *testing.T) {
	t.Parallel()
	const cause = "could not create the checkout session"
	for _, status := range []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusNotFound} {
		for _, how := range []string{"plain", "sse", "the session ends meanwhile"} {
			t.Run(fmt.Sprint(status, " ", how), func(t *testing.T) {
				var peer *mcptest.Peer
				guard, sent := answerWhere("tools/call", oddAnswer{status, asJSON, rpcError("ID", cause)}, func() {
					if how == "the session ends meanwhile" {
						peer.ForgetSessions()
					}
				})
				peer = mcptest.HTTP(t, script{Tools: mcptest.Tools("pay"), SSE: how == "sse"}, guard)
				w := newWindow(t, entries{"s": peer.Entry("headers", entries{"Authorization": "Bearer some-token"})})
				fails(t, w.try("s", "pay"), cause)
				equal(t, "times sent", sent.Load(), 1)
			})
		}
	}
}

func TestAToolsOwn401IsNotTakenForAStaleToken(t *testing.T) {
	t.Parallel()
	const cause = "the bank refused our key"
	for _, sse := range []bool{false, true} {
		t.Run(fmt.Sprint("sse ", sse), func(t *testing.T) {
			var authority mcptest.Authority
			guard, sent := answerWhere(`"pay"`, oddAnswer{http.StatusUnauthorized, asJSON, rpcError("ID", cause)}, nil)
			w := newWindow(t, entries{"s": mcptest.HTTP(t, script{Tools: mcptest.Tools("echo", "pay"), SSE: sse}, guard, authority.Guard).Entry()})
			w.callAs(approving(""), "s", "echo", "")
			fails(t, w.try("s", "pay"), cause)
			equal(t, "times sent", sent.Load(), 1)
			w.call("s", "echo", "")
			equal(t, "sign-ins and refreshes", fmt.Sprint(authority.Counts()), "1 0")
		})
	}
}

func TestASignInForOneToolAlone(t *testing.T) {
	t.Parallel()
	var authority mcptest.Authority
	peer := mcptest.HTTP(t, script{Tools: mcptest.Tools("pay")}, func(open http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			body, _ := io.ReadAll(request.Body)
			if request.Body = io.NopCloser(bytes.NewReader(body)); request.URL.Path == "/mcp" && !bytes.Contains(body, []byte("tools/call")) {
				open.ServeHTTP(w, request)
				return
			}
			if authority.Guard(open).ServeHTTP(w, request); w.Header().Get("WWW-Authenticate") != "" {
				fmt.Fprint(w, rpcError(gjson.GetBytes(body, "id").Raw, "sign in first"))
			}
		})
	})
	newWindow(t, entries{"s": peer.Entry()}).callAs(approving(""), "s", "pay", "")
	equal(t, "calls", peer.Calls(), 1)
}

func TestServerEverythingsForgottenSessionIsOpenedAgain(t *testing.T) {
	t.Parallel()
	target := serveEverything(t, "streamableHttp")
	var calls atomic.Int32
	proxy := mcptest.HTTP(t, script{}, intercept(func(w http.ResponseWriter, request *http.Request) bool {
		body, _ := io.ReadAll(request.Body)
		if request.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("tools/call")) && calls.Add(1) == 1 {
			forget := request.Clone(request.Context())
			forget.Method, forget.Body, forget.ContentLength = http.MethodDelete, nil, 0
			forwardTo(target).ServeHTTP(httptest.NewRecorder(), forget)
		}
		forwardTo(target).ServeHTTP(w, request)
		return true
	}))
	contains(t, newWindow(t, entries{"s": proxy.Entry()}).call("s", "echo", `{"message":"hi"}`), "Echo: hi")
	equal(t, "times sent", calls.Load(), 2)
}

func forwardTo(origin string) http.Handler {
	return &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: strings.TrimPrefix(origin, "http://")})
	}}
}

func TestAnOddHTTPAnswerCostsAtMostItsOwnCall(t *testing.T) {
	t.Parallel()
	const (
		good = `{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"text","text":"fine"}]}}`
		nan  = `{"jsonrpc":"2.0","id":ID,"result":{"structuredContent":{"a":NaN}}}`
	)
	for name, test := range map[string]struct {
		answer oddAnswer
		// failure is empty where the call succeeds.
		failure string
	}{
		"keep-alive":          {oddAnswer{200, asEvents, "data: ping\n\ndata: " + good + "\n\n"}, ""},
		"no last blank line":  {oddAnswer{200, asEvents, "data: " + good}, ""},
		"batch":               {oddAnswer{200, asJSON, "[" + good + "]"}, ""},
		"wrong type":          {oddAnswer{200, "text/plain", good}, ""},
		"NaN":                 {oddAnswer{200, asJSON, nan}, `"a":NaN`},
		"NaN in a stream":     {oddAnswer{200, asEvents, "data: " + nan + "\n\n"}, `"a":NaN`},
		"null id":             {oddAnswer{200, asJSON, rpcError("null", "the cause")}, "-32000: the cause"},
		"null id in a stream": {oddAnswer{200, asEvents, "data: " + rpcError("null", "the cause") + "\n\n"}, "-32000: the cause"},
		"wrong id":            {oddAnswer{200, asJSON, rpcError("1", "the cause")}, "-32000: the cause"},
		"error as text":       {oddAnswer{200, asJSON, `{"jsonrpc":"2.0","id":ID,"error":"the cause"}`}, ": the cause"},
		"page":                {oddAnswer{200, "text/html", "<p>Sign in"}, "Sign in"},
		"no body":             {oddAnswer{202, "", ""}, "202"},
		"result with a 403":   {oddAnswer{403, asJSON, good}, "403"},
		"redirect to nowhere": {oddAnswer{304, "", ""}, "304"},
		"cannot be resumed":   {oddAnswer{200, asEvents, "id: 1\nretry: 1\ndata:\n\n"}, "may or may not have run"},
	} {
		t.Run(name, func(t *testing.T) {
			guard, sent := answerWhere(`"odd"`, test.answer, nil)
			peer := mcptest.HTTP(t, holding(), guard)
			w := newWindow(t, entries{"s": peer.Entry()})
			other := w.callAside(peer, "s", "hold")
			if result, err := w.tryAs(nil, "s", "echo", `{"odd":1}`); test.failure != "" {
				fails(t, err, test.failure)
			} else {
				must(t, err)
				equal(t, "result", result.Text, "fine")
			}
			peer.Release()
			must(t, <-other)
			equal(t, "times sent", sent.Load(), 1)
			equal(t, "handshakes", len(peer.Received("initialize")), 1)
		})
	}
}

// TestALooseStdioServer plays one that writes empty maps as PHP does, and gives its errors no id, even for notifications.
func TestALooseStdioServer(t *testing.T) {
	t.Parallel()
	const server = `
		const send = (id, member) => console.log(JSON.stringify({jsonrpc: "2.0", id, ...member}))
		require("readline").createInterface({input: process.stdin}).on("line", line => {
			const {id, method, params} = JSON.parse(line)
			if (method == "initialize") send(id, {result: {protocolVersion: "2024-11-05", instructions: "Be kind.",
				capabilities: {tools: [], logging: [], experimental: []}, serverInfo: {name: "s", version: 1}}})
			else if (method == "tools/list") send(id, {result: {tools: [{name: "good"}, {name: "bad"}]}})
			else if (params?.name == "good") send(id, {result: {content: [{type: "text", text: "fine"}]}})
			else send(null, {error: {code: -32603, message: "cannot do " + method}})
		})`
	w := newWindow(t, entries{"s": entries{"command": testkit.Tool(t, "node"), "args": []string{"-e", server}}})
	fails(t, w.try("s", "bad"), "-32603: cannot do tools/call")
	equal(t, "result", w.call("s", "good", ""), "fine")
	equal(t, "instructions", w.server("s").Instructions, "Be kind.")
}
