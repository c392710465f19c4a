package mcptest

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

const sessionHeader = "Mcp-Session-Id"

// webServer serves streamable HTTP, or legacy SSE.
type webServer struct {
	responder
	// sessions holds, by id, the channel of each SSE session, and nil for each other.
	sessions sync.Map

	mu       sync.Mutex // guards requests
	requests []*http.Request
}

// HTTP starts a server on loopback, behind the given guards, until the test ends.
func HTTP(t testing.TB, script Script, guards ...func(http.Handler) http.Handler) *Peer {
	t.Helper()
	p := newPeer(t, script)
	p.web = &webServer{responder: responder{folder: p.folder}}
	var handler http.Handler = p.web
	for _, guard := range guards {
		handler = guard(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		_ = server.Config.Close()
		server.Close()
	})
	p.URL = server.URL + "/mcp"
	return p
}

// Requests returns the HTTP requests that have reached the server, without their bodies.
func (p *Peer) Requests() []*http.Request {
	p.web.mu.Lock()
	defer p.web.mu.Unlock()
	return p.web.requests
}

// ForgetSessions makes the server act as if it had been restarted.
func (p *Peer) ForgetSessions() { p.web.sessions.Clear() }

func (s *webServer) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, request.Clone(context.Background()))
	s.mu.Unlock()
	sse := s.folder.script().SSE
	switch posted := request.Method == http.MethodPost; {
	case sse && request.Method == http.MethodGet:
		s.serveStream(w, request)
	case sse && posted && request.URL.Query().Has("session"):
		s.serveStreamPost(w, request)
	case !sse && posted:
		s.servePost(w, request)
	default:
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

func (s *webServer) servePost(w http.ResponseWriter, request *http.Request) {
	if id := request.Header.Get(sessionHeader); id != "" {
		if _, known := s.sessions.Load(id); !known {
			http.Error(w, `{"jsonrpc":"2.0","id":1,"error":{"code":-32001,"message":"not found"}}`, http.StatusNotFound)
			return
		}
	}
	body, _ := io.ReadAll(request.Body)
	message, isRequest := s.receive(body)
	if !isRequest {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if message.Method == "initialize" {
		id := rand.Text()
		s.sessions.Store(id, nil)
		w.Header().Set(sessionHeader, id)
	}
	s.answer(request.Context(), message, channel{
		send:  func(message string) { sendEvent(w, "message", message) },
		crash: func() { panic(http.ErrAbortHandler) },
	})
}

func (s *webServer) serveStream(w http.ResponseWriter, request *http.Request) {
	ctx, drop := context.WithCancel(request.Context())
	defer drop()
	id, outgoing := rand.Text(), make(chan string)
	s.sessions.Store(id, func(message Message) {
		s.answer(ctx, message, channel{crash: drop, send: func(text string) {
			if ctx.Err() == nil {
				select {
				case outgoing <- text:
				case <-ctx.Done():
				}
			}
		}})
	})
	sendEvent(w, "endpoint", "/mcp?session="+id)
	for {
		select {
		case text := <-outgoing:
			sendEvent(w, "message", text)
		case <-ctx.Done():
			return
		}
	}
}

func (s *webServer) serveStreamPost(w http.ResponseWriter, request *http.Request) {
	answer, known := s.sessions.Load(request.URL.Query().Get("session"))
	if !known {
		http.NotFound(w, request)
		return
	}
	body, _ := io.ReadAll(request.Body)
	if message, isRequest := s.receive(body); isRequest {
		go answer.(func(Message))(message)
	}
	w.WriteHeader(http.StatusAccepted)
}

func sendEvent(w http.ResponseWriter, name, data string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	_ = http.NewResponseController(w).Flush()
}
