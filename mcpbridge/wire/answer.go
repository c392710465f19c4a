package wire

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// maxResumes is how often a stream is asked for again with no new event.
	maxResumes  = 2
	resumePause = time.Second
	// placeholder answers no request, so the SDK drops it.
	placeholder = `{"jsonrpc":"2.0","id":"none","result":{}}`
)

// answerReader reads the answer to one call over streamable HTTP. The SDK would end the connection,
// and with it every other call, over a body that it cannot read or a stream that it cannot resume.
type answerReader struct {
	remote   *remote
	call     outgoingCall
	post     *http.Request
	events   eventStream
	answered bool
}

// takeAnswer reads the response in the background, and returns one for the SDK that has only its headers.
func (r *remote) takeAnswer(call outgoingCall, post *http.Request, response *http.Response) *http.Response {
	emptied := *response
	emptied.Header, emptied.Body = response.Header.Clone(), io.NopCloser(strings.NewReader(placeholder))
	emptied.Header.Set("Content-Type", "application/json")
	reader := &answerReader{remote: r, call: call, post: post}
	go func() {
		if err := reader.read(response); !reader.answered {
			call.tap.deliver(&jsonrpc.Response{ID: call.request.ID, Error: err})
		}
	}()
	return &emptied
}

// read returns why there was no answer, in case there was none.
func (a *answerReader) read(response *http.Response) error {
	err := a.readBody(response)
	for tries := 0; !a.answered && errors.Is(err, ErrLost) && a.events.lastID != "" && tries < maxResumes; tries++ {
		before := a.events.lastID
		if err = a.resume(); a.events.lastID != before {
			tries = -1
		}
	}
	return err
}

func (a *answerReader) readBody(response *http.Response) error {
	defer response.Body.Close()
	defer context.AfterFunc(a.call.tap.life, func() { _ = response.Body.Close() })()
	var err error
	var whole []byte
	if hasType(response, eventStreamType) {
		err = a.events.read(response.Body, a.readEvent)
	} else if whole, err = io.ReadAll(response.Body); err == nil {
		if whole = bytes.TrimSpace(whole); len(whole) == 0 {
			return &StatusError{Status: response.StatusCode, Body: "an empty body"}
		}
		a.deliver(decodeMessages(whole), false)
		return malformed(whole)
	}
	if errors.Is(err, ErrTooLarge) {
		return ErrTooLarge
	}
	return ErrLost
}

func (a *answerReader) readEvent(data []byte) {
	messages := decodeMessages(data)
	if len(messages) == 0 && looksLikeAnswer(data) {
		messages = append(messages, &jsonrpc.Response{Error: malformed(data)})
	}
	a.deliver(messages, true)
}

// deliver takes a response for this call's, whatever its id, unless a stream gives it the number of another.
func (a *answerReader) deliver(messages []jsonrpc.Message, streamed bool) {
	for _, message := range messages {
		if response, ok := message.(*jsonrpc.Response); ok {
			if _, numbered := response.ID.Raw().(int64); !numbered || !streamed {
				response.ID = a.call.request.ID
			}
			a.answered = a.answered || response.ID == a.call.request.ID
		}
		a.call.tap.deliver(message)
	}
}

// resume reads the rest of a stream. Whatever keeps it from that, the call may have run.
func (a *answerReader) resume() error {
	ctx, cancel := context.WithCancel(a.post.Context())
	defer cancel()
	defer context.AfterFunc(a.call.tap.life, cancel)()
	select {
	case <-time.After(cmp.Or(a.events.retry, resumePause)):
	case <-ctx.Done():
		return ErrLost
	}
	response, err := a.remote.openStream(ctx, a.call.tap.SessionID(), a.events.lastID)
	if err != nil {
		return ErrLost
	}
	return a.readBody(response)
}
