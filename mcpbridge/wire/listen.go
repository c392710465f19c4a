package wire

import (
	"context"
	"net/http"
	"sync"
	"time"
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
	remote    *remote
	tap       *tap
	sessionID string
	events    eventStream
	opened    func()
}

// readOnce reads the stream until it ends, and reports whether the server offers one at all.
func (l *listener) readOnce() (offered bool) {
	response, err := l.remote.openStream(l.tap.life, l.sessionID, l.events.lastID)
	l.opened()
	if err != nil {
		return !isStatus(err)
	}
	defer response.Body.Close()
	if !hasType(response, eventStreamType) {
		return false
	}
	_ = l.events.read(response.Body, func(data []byte) { // however it ends, it is opened again
		for _, message := range decodeMessages(data) {
			l.tap.deliver(message)
		}
	})
	return true
}

func (r *remote) openStream(ctx context.Context, sessionID, lastEventID string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", eventStreamType)
	for name, value := range map[string]string{sessionHeader: sessionID, "Last-Event-ID": lastEventID} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	return (&http.Client{Transport: r}).Do(request)
}
