package modeltest_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"pillion/internal/testkit/modeltest"
)

// witness collects the failures that a server reports.
type witness struct {
	testing.TB
	failures chan string
}

func (w witness) Errorf(format string, args ...any) { w.failures <- fmt.Sprintf(format, args...) }

func post(t *testing.T, url, body string) int {
	t.Helper()
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestEachFaultIsRefusedAndFailsTheTest(t *testing.T) {
	const (
		chat = `{"model":"m","stream":true,"tools":[{"type":"function","function":{"name":"g","parameters":{"type":"object"}}}],"messages":[` +
			`{"role":"user","content":"Go."},{"role":"assistant","reasoning_content":"Hm.",` +
			`"tool_calls":[{"id":"call_1","type":"function","function":{"name":"f","arguments":"{}"},"extra_content":"sig"}]},` +
			`{"role":"tool","tool_call_id":"call_1","content":"ok"}]}`
		responses = `{"model":"m","stream":true,"store":false,"input":[{"role":"user","content":"Go."},` +
			`{"type":"reasoning","summary":[],"encrypted_content":"sealed by m: Hm."},` +
			`{"type":"function_call","call_id":"a","name":"f","arguments":"{}"},{"type":"function_call_output","call_id":"a","output":"ok"}]}`
		image = `[{"type":"image_url","image_url":{"url":"data:image/png;base64,AAAA"}}]`
	)
	w := witness{t, make(chan string, 1)}
	server := modeltest.New(w, func(modeltest.Request) modeltest.Reply {
		return modeltest.Reply{Reasoning: "Hm.", Signature: "sig", Calls: []modeltest.Call{{Name: "f"}}}
	})
	urls := map[string]string{chat: server.URL + "/chat/completions", responses: server.URL + "/responses"}
	for _, good := range []string{chat, responses} {
		if post(t, urls[good], good) != http.StatusOK {
			t.Fatal(<-w.failures)
		}
	}
	for _, test := range []struct{ good, old, replacement, want string }{
		{chat, `{"role":"user","content":"Go."},`, "", "start with a user"},
		{chat, `,{"role":"tool","tool_call_id":"call_1","content":"ok"}`, "", "a result for every call"},
		{chat, `"tool_call_id":"call_1"`, `"tool_call_id":"b"`, "no open call"},
		{chat, `{"role":"tool"`, `{"role":"user","content":"Stop."},{"role":"tool"`, "before the results"},
		{chat, `"Go."}`, `"Go."},{"role":"user","content":"On."}`, "alternate"},
		{chat, `"Go."`, `" "`, "blank"},
		{chat, `call_1`, `call.1`, "illegal or repeated"},
		{chat, `"name":"f"`, `"name":"f.g"`, "illegal"},
		{chat, `"{}"`, `"{"`, "not a JSON object"},
		{chat, `"ok"`, image, "only a user message"},
		{chat, `"reasoning_content":"Hm.",`, "", "passed back"},
		{chat, `"sig"`, `"other"`, "thought_signature"},
		{chat, `{"type":"object"}`, `{"type":"object","properties":{"a":{"type":"array"}}}`, "no items"},
		{chat, `{"type":"object"}`, `{"type":"object","properties":{"$a":{}}}`, "property name"},
		{responses, `"store":false,`, "", "store"},
		{responses, "sealed by m", "sealed by other", "from this model"},
		{responses, `{"type":"function_call",`, `{"role":"user","content":"On."},{"type":"function_call",`, "item that followed"},
		{responses, `"output":"ok"`, `"output":"ok","extra_content":1`, "unknown field"},
	} {
		if post(t, urls[test.good], strings.ReplaceAll(test.good, test.old, test.replacement)) != http.StatusBadRequest {
			t.Errorf("not refused: %s", test.want)
		} else if failure := <-w.failures; !strings.Contains(failure, test.want) {
			t.Errorf("%q is missing from %s", test.want, failure)
		}
	}
}
