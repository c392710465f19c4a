package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"

	"pillion/internal/plain"
)

const maxRefusalBytes = 64 << 10

// refused passes on an answer that holds a JSON-RPC error, and makes an error of any other.
// call is nil for a request that carries none.
func (r *remote) refused(call *jsonrpc.Request, request *http.Request, response *http.Response) (*http.Response, error) {
	defer response.Body.Close()
	status := response.StatusCode
	r.refusal.Store(int32(status))
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes))
	message, _ := jsonrpc.DecodeMessage(body)
	answer, _ := message.(*jsonrpc.Response)
	passOn := call != nil && answer != nil && answer.Error != nil && status < http.StatusTooManyRequests
	switch {
	case call == nil:
	case status == http.StatusUnauthorized:
		passOn = passOn && call.Method == "tools/call" && answer.ID == call.ID && !r.refusesPingToo(call, request, status, body)
	case r.namesSession(request) && mayMeanForgotten(status, body) && r.refusesPingToo(call, request, status, body):
		return nil, errExpired
	}
	if passOn && r.legacy { // there the SDK reads no body
		failure, _ := errors.AsType[*jsonrpc.Error](answer.Error)
		return nil, &ServerError{Code: failure.Code, Message: failure.Message, Data: failure.Data}
	}
	if passOn {
		passed := *response
		passed.Body = io.NopCloser(bytes.NewReader(body))
		return &passed, nil
	}
	if hasType(response, "text/html") {
		body = nil
	}
	return nil, &StatusError{Status: status, Body: plain.Line(string(body), 500)}
}

func (r *remote) namesSession(request *http.Request) bool {
	return request.Header.Get(sessionHeader) != "" || (r.legacy && r.revision.Load() != nil)
}

// mayMeanForgotten takes the specification's 404, and the 400 of servers built on the TypeScript SDK's examples.
func mayMeanForgotten(status int, body []byte) bool {
	return status == http.StatusNotFound || (status == http.StatusBadRequest && bytes.Contains(bytes.ToLower(body), []byte("session")))
}

// refusesPingToo tells the transport's refusal from the failure of a call that ran, which can have the same
// status, id and words. For a tool the message must match as well, since the session may have ended during the call.
func (r *remote) refusesPingToo(call *jsonrpc.Request, refused *http.Request, status int, body []byte) bool {
	ctx, cancel := context.WithTimeout(refused.Context(), probePatience)
	defer cancel()
	text := fmt.Sprintf(`{"jsonrpc":"2.0","id":"ping-%v","method":"ping"}`, call.ID.Raw())
	ping, err := http.NewRequestWithContext(ctx, http.MethodPost, refused.URL.String(), strings.NewReader(text))
	if err != nil {
		return false
	}
	ping.Header = refused.Header.Clone()
	response, err := r.Transport.RoundTrip(ping)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	if response.StatusCode != status {
		return false
	}
	again, _ := io.ReadAll(io.LimitReader(response.Body, maxRefusalBytes))
	return call.Method != "tools/call" || gjson.GetBytes(again, "error.message").Str == gjson.GetBytes(body, "error.message").Str
}
