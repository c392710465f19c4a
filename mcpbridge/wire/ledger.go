package wire

import (
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/tidwall/gjson"
)

// ledger finds the request that an error with no id answers, so that it need not wait for its timeout.
// It blames a request only once nothing else can be meant: some servers answer notifications in that way.
type ledger struct {
	mu sync.Mutex // guards all below
	// notices counts the messages that want no answer; the server is known to be past the first settled of them.
	notices, settled int
	// open holds, for each request that awaits its answer, the number of notices before it.
	open      map[jsonrpc.ID]int
	unclaimed []error
}

func (l *ledger) sent(message jsonrpc.Message) {
	l.mu.Lock()
	defer l.mu.Unlock()
	request, isRequest := message.(*jsonrpc.Request)
	switch {
	case isRequest && request.Method == "subscriptions/listen": // it stays open for good
	case isRequest && request.IsCall():
		l.open[request.ID] = l.notices
	case isRequest && request.Method == "notifications/cancelled":
		id, _ := jsonrpc.MakeID(gjson.GetBytes(request.Params, "requestId").Value())
		delete(l.open, id)
		l.unclaimed = nil
		l.notices++
	default:
		l.notices++
	}
}

// received returns the messages to pass on for one that was read.
func (l *ledger) received(message jsonrpc.Message) (messages []jsonrpc.Message) {
	response, isResponse := message.(*jsonrpc.Response)
	if !isResponse {
		return append(messages, message)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if response.ID.IsValid() {
		messages, l.settled = append(messages, message), max(l.settled, l.open[response.ID])
		delete(l.open, response.ID)
	} else if l.settled == l.notices {
		l.unclaimed = append(l.unclaimed, response.Error)
	}
	if len(l.unclaimed) >= len(l.open) {
		for id := range l.open {
			messages, l.unclaimed = append(messages, &jsonrpc.Response{ID: id, Error: l.unclaimed[0]}), l.unclaimed[1:]
		}
		clear(l.open)
		l.unclaimed = nil
	}
	return messages
}
