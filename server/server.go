// Package server runs the agent as a language server: for any LSP client with stock messages,
// and for our plugins with the pillion/* methods.
package server

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"pillion/agent"
	"pillion/internal/workspace"
	"pillion/tools"
)

// Editor is what an editor adds to a workspace.
type Editor struct {
	// Roots are its folders, the primary first.
	Roots   []string
	Buffers workspace.Buffers
	// Sense is nil unless the client is one of our plugins.
	Sense tools.Editor
	// OnServersChange is to be called when an MCP server's state or catalog changes.
	OnServersChange func()
}

// Opener makes the agent for an editor's workspace, and returns with it the way to release all that it holds.
type Opener func(Editor) (a *agent.Agent, release func(), err error)

// ErrNoShutdown is the protocol's way to say that exit came without shutdown.
var ErrNoShutdown = errors.New("the editor sent exit without shutdown")

type server struct {
	log      *slog.Logger
	open     Opener
	stream   *stream
	conn     jsonrpc2.Conn
	handlers map[string]handler
	docs     *documents

	// lifetime ends when the editor goes.
	lifetime context.Context
	end      context.CancelCauseFunc

	// These are set by initialize, before ready.
	agent   *agent.Agent
	release func()
	client  capabilities
	plugin  *plugin
	stock   *stockAsker

	ready, shutDown atomic.Bool
	starting        sync.Mutex // keeps initialize and the end of Serve apart
	watching        sync.Once
	// calls maps a request's id to the way to cancel it, and runs does so for the progress token of a pillion.run.
	calls, runs    sync.Map
	serversChanged chan struct{}
}

// Serve answers one editor until it goes or ctx ends, and returns when all that it started has ended.
func Serve(ctx context.Context, in io.Reader, out io.Writer, log *slog.Logger, open Opener) error {
	s := &server{log: log, open: open, docs: newDocuments(), serversChanged: make(chan struct{}, 1)}
	s.lifetime, s.end = context.WithCancelCause(ctx)
	s.handlers = s.standardHandlers()
	// The end of the input cancels no handler by itself.
	s.stream = newStream(in, out, log, func() { s.end(nil) })
	s.conn = jsonrpc2.NewConn(s.stream, jsonrpc2.WithCodec(codec{}))
	s.conn.Go(s.lifetime, s.receive)
	select {
	case <-s.lifetime.Done():
	case <-s.conn.Done():
		s.end(nil)
	}
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.release != nil {
		s.release()
	}
	if cause := context.Cause(s.lifetime); errors.Is(cause, ErrNoShutdown) {
		return cause
	}
	return nil
}

func (s *server) standardHandlers() map[string]handler {
	return map[string]handler{
		protocol.MethodInitialize:                   inOrder(s.initialize),
		protocol.MethodInitialized:                  notification(s.initialized),
		protocol.MethodShutdown:                     concurrently(s.shutdown),
		protocol.MethodCancelRequest:                notification(s.cancelCall),
		protocol.MethodExit:                         notification(s.exit),
		protocol.MethodTextDocumentDidOpen:          notification(s.docs.didOpen),
		protocol.MethodTextDocumentDidChange:        notification(s.docs.didChange),
		protocol.MethodTextDocumentDidSave:          notification(s.docs.didSave),
		protocol.MethodTextDocumentDidClose:         notification(s.docs.didClose),
		protocol.MethodTextDocumentCompletion:       concurrently(s.completion),
		protocol.MethodTextDocumentCodeAction:       inOrder(s.codeActions),
		protocol.MethodWorkspaceExecuteCommand:      concurrently(s.executeCommand),
		protocol.MethodWindowWorkDoneProgressCancel: notification(s.cancelProgress),
	}
}

func (s *server) notify(method string, params any) {
	if err := s.conn.Notify(s.lifetime, method, params); err != nil && s.lifetime.Err() == nil {
		s.log.Warn("cannot notify the editor", "method", method, "error", err)
	}
}

func (s *server) showMessage(kind protocol.MessageType, text string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: withoutLinks("Pillion: " + text)})
}
