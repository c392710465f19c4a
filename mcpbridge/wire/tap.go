package wire

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"pillion/internal/plain"
)

// tap sits between the SDK and a transport. It keeps each result's bytes for us and gives the SDK only what
// the protocol needs of it, since the SDK fails a whole result over one odd part and rounds large numbers.
type tap struct {
	mcp.Connection
	session  *Session
	incoming chan jsonrpc.Message
	life     context.Context
	end      context.CancelFunc
	close    func() error

	mu        sync.Mutex // guards all below, and the fields of each exchange that say so
	exchanges []*exchange
	pending   map[jsonrpc.ID]pendingRequest
	serial    int
}

// exchange is one request of ours, with the repeats in which it supplies input that the server asked for.
type exchange struct {
	ctx    context.Context
	cancel context.CancelFunc
	caller Caller
	token  string
	// reporting is held while progress is passed on, so that none is after the exchange has ended.
	reporting sync.Mutex

	sent   bool            // guarded by tap.mu
	result json.RawMessage // guarded by tap.mu
}

type exchangeKey struct{}

// outgoingCall is in the context of each message that is written, under callKey. Its request is nil unless that is a call.
type outgoingCall struct {
	request *jsonrpc.Request
	tap     *tap
}

type callKey struct{}

type pendingRequest struct {
	// exchange is nil for the SDK's own requests.
	exchange *exchange
	method   string
}

func newTap(connection mcp.Connection, session *Session) *tap {
	t := &tap{Connection: connection, session: session, incoming: make(chan jsonrpc.Message), pending: map[jsonrpc.ID]pendingRequest{}}
	t.life, t.end = context.WithCancel(context.Background())
	t.close = sync.OnceValue(connection.Close)
	go t.pump()
	return t
}

// Connect makes the tap its own [mcp.Transport].
func (t *tap) Connect(context.Context) (mcp.Connection, error) { return t, nil }

func (t *tap) Close() error {
	t.end()
	return t.close()
}

func (t *tap) pump() {
	defer t.end()
	for {
		message, err := t.Connection.Read(t.life)
		switch {
		case err == nil:
			t.deliver(message)
		case t.life.Err() != nil || err == io.EOF: //nolint:errorlint // a wrapped EOF is a message cut short
			return
		default:
			fmt.Fprintln(t.session.options.Log, err)
			// On SSE an error is one event that does not decode. Elsewhere it is final.
			if !t.session.sse {
				return
			}
		}
	}
}

func (t *tap) deliver(message jsonrpc.Message) {
	select {
	case t.incoming <- message:
	case <-t.life.Done():
	}
}

func (t *tap) Read(context.Context) (jsonrpc.Message, error) {
	for {
		select {
		case <-t.life.Done():
			return nil, io.EOF
		case message := <-t.incoming:
			if response, ok := message.(*jsonrpc.Response); ok {
				t.keep(response)
			} else if t.hear(message.(*jsonrpc.Request)) {
				continue
			}
			return message, nil
		}
	}
}

func (t *tap) Write(ctx context.Context, message jsonrpc.Message) error {
	if t.life.Err() != nil {
		return mcp.ErrConnectionClosed
	}
	request, isRequest := message.(*jsonrpc.Request)
	call := outgoingCall{tap: t}
	if isRequest && request.IsCall() {
		call.request = request
		t.expect(ctx, request)
	} else if isRequest && request.Method == "notifications/cancelled" && t.session.remote.isStateless() {
		return nil // there, closing the request is what cancels it
	}
	err := t.Connection.Write(context.WithValue(ctx, callKey{}, call), message)
	if _, failedPost := errors.AsType[*url.Error](err); failedPost && t.session.sse {
		// Unless it is marked so, the SDK ends the connection, and with it the other requests.
		return errors.Join(err, &jsonrpc.Error{Code: codeRejected})
	}
	return err
}

func (t *tap) expect(ctx context.Context, request *jsonrpc.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	e, ours := ctx.Value(exchangeKey{}).(*exchange)
	if t.pending[request.ID] = (pendingRequest{e, request.Method}); ours {
		e.sent = true
	}
}

func (t *tap) begin(ctx context.Context, caller Caller) *exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.serial++
	e := &exchange{caller: caller, token: "pillion-" + strconv.Itoa(t.serial)}
	e.ctx, e.cancel = context.WithCancel(context.WithValue(ctx, exchangeKey{}, e))
	t.exchanges = append(t.exchanges, e)
	return e
}

func (t *tap) finish(e *exchange) (result json.RawMessage, sent bool) {
	e.reporting.Lock()
	e.cancel()
	e.reporting.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exchanges = slices.DeleteFunc(t.exchanges, func(other *exchange) bool { return other == e })
	for id, request := range t.pending {
		if request.exchange == e {
			delete(t.pending, id)
		}
	}
	return e.result, e.sent
}

// newest returns the latest running exchange that fits, or nil.
func (t *tap) newest(fits func(*exchange) bool) *exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, e := range slices.Backward(t.exchanges) {
		if fits(e) {
			return e
		}
	}
	return nil
}

func (t *tap) keep(response *jsonrpc.Response) {
	t.mu.Lock()
	request := t.pending[response.ID]
	delete(t.pending, response.ID)
	ours := request.exchange != nil
	if ours {
		request.exchange.result = response.Result
	}
	t.mu.Unlock()
	switch {
	case response.Error != nil:
	case request.method == "initialize" || request.method == "server/discover":
		response.Result = greeting(response.Result)
	case !ours:
	case request.method == "tools/list":
		response.Result = toolsWithHeaders(response.Result)
	default:
		response.Result = inputRequest(response.Result)
	}
}

// inputRequest returns the part of a result that asks for more input, which the SDK supplies.
func inputRequest(result json.RawMessage) json.RawMessage {
	var part struct {
		ResultType    string          `json:"resultType"`
		InputRequests json.RawMessage `json:"inputRequests,omitempty"`
		RequestState  json.RawMessage `json:"requestState,omitempty"`
	}
	if bytes.Contains(result, []byte(`"input_required"`)) && json.Unmarshal(result, &part) == nil && part.ResultType == "input_required" {
		if encoded, err := json.Marshal(part); err == nil {
			return encoded
		}
	}
	return json.RawMessage("{}")
}

// hear acts on a notification, and reports whether the SDK need not see it.
func (t *tap) hear(notification *jsonrpc.Request) (consumed bool) {
	switch notification.Method {
	case "notifications/tools/list_changed":
		t.session.options.ToolsChanged()
	case "notifications/resources/list_changed", "notifications/prompts/list_changed":
		t.session.options.OthersChanged()
	case "notifications/progress":
		t.reportProgress(notification.Params)
	case "notifications/message":
		var message struct {
			Level string
			Data  json.RawMessage
		}
		if json.Unmarshal(notification.Params, &message) == nil {
			fmt.Fprintf(t.session.options.Log, "%s: %s\n", message.Level, message.Data)
		}
	default:
		return false
	}
	return true
}

func (t *tap) reportProgress(params json.RawMessage) {
	var report struct {
		ProgressToken, Message string
		Progress, Total        float64
	}
	if json.Unmarshal(params, &report) != nil {
		return
	}
	e := t.newest(func(e *exchange) bool { return e.token == report.ProgressToken })
	if e == nil || e.caller.Progress == nil {
		return
	}
	line := fmt.Sprintf("%g", report.Progress)
	if report.Total > 0 {
		line += fmt.Sprintf("/%g", report.Total)
	}
	e.reporting.Lock()
	defer e.reporting.Unlock()
	if e.ctx.Err() == nil {
		e.caller.Progress(plain.Line(line+" "+report.Message, 300) + "\n")
	}
}
