package wire

import (
	"bufio"
	"bytes"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	// listenPatience is how long the first call waits for a server that withholds the headers of its stream.
	listenPatience = 500 * time.Millisecond
	maxListenDelay = time.Minute
)

// listen keeps the stream open on which a server sends what belongs to no request. Unlike the SDK's own,
// it never holds up or ends the connection. The channel is closed once the stream is open or not worth a wait.
func (r *remote) listen(to *tap, sessionID string) <-chan struct{} {
	opened := make(chan struct{})
	stream := listener{remote: r, tap: to, sessionID: sessionID, opened: sync.OnceFunc(func() { close(opened) })}
	time.AfterFunc(listenPatience, stream.opened)
	go func() {
		for delay := time.Second; stream.readOnce(); delay = min(2*delay, maxListenDelay) {
			select {
			case <-time.After(delay):
			case <-to.life.Done():
				return
			}
		}
	}()
	return opened
}

type listener struct {
	remote                 *remote
	tap                    *tap
	sessionID, lastEventID string
	opened                 func()
}

// readOnce reads the stream until it ends, and reports whether the server offers one at all.
func (l *listener) readOnce() (offered bool) {
	request, err := http.NewRequestWithContext(l.tap.life, http.MethodGet, l.remote.URL, nil)
	if err != nil {
		return false
	}
	request.Header.Set("Accept", "text/event-stream")
	for name, value := range map[string]string{sessionHeader: l.sessionID, "Last-Event-ID": l.lastEventID} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	response, err := (&http.Client{Transport: l.remote}).Do(request)
	l.opened()
	if err != nil {
		return !isStatus(err)
	}
	defer response.Body.Close()
	if !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		return false
	}
	l.readEvents(response.Body)
	return true
}

func (l *listener) readEvents(body io.Reader) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, MaxMessageBytes)
	var data []byte
	for lines.Scan() && len(data) <= MaxMessageBytes {
		switch field, value, _ := bytes.Cut(lines.Bytes(), []byte(":")); {
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case string(field) == "id":
			l.lastEventID = string(bytes.TrimSpace(value))
		case len(lines.Bytes()) == 0:
			if message, err := jsonrpc.DecodeMessage(bytes.TrimSpace(data)); err == nil {
				l.tap.deliver(message)
			}
			data = nil
		}
	}
}
