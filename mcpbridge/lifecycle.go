package mcpbridge

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"pillion/mcpbridge/wire"
)

// minStartLimit lets a start outlast a caller with a short timeout, so that the next call finds it running.
const minStartLimit = 10 * time.Second

// start is a start in progress, which all callers share. It asks the user nothing.
type start struct {
	cancel context.CancelCauseFunc
	done   chan struct{}
	// link or err is set before done is closed.
	link *link
	err  error
}

// link is a connection to a server.
type link struct {
	session       *wire.Session
	launched      *launched
	tools, others *refresher
	close         context.CancelFunc

	// Hub.mu guards both. A retired link takes no new requests, and closes after its last.
	requests int
	retired  bool
}

// connect returns the server's link, which the caller gives back with release. Cold tells that it was started for this.
func (h *Hub) connect(ctx context.Context, s *server) (l *link, cold bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if l = s.link; l == nil {
		if err := errors.Join(s.barred(), context.Cause(h.life)); err != nil {
			return nil, true, &failure{text: err.Error(), cause: err}
		}
		begun := h.begin(s)
		h.mu.Unlock()
		err = begun.await(ctx)
		h.mu.Lock()
		if err != nil {
			return nil, true, err
		}
		l, cold = begun.link, true
	}
	l.requests++
	return l, cold, nil
}

func (s *start) await(ctx context.Context) error {
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (h *Hub) release(l *link) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if l.requests--; l.requests == 0 && l.retired {
		l.close()
	}
}

// begin needs h.mu, and a hub that is not closed.
func (h *Hub) begin(s *server) *start {
	if s.start != nil {
		return s.start
	}
	ctx, cancel := context.WithCancelCause(h.life)
	begun, limit, known := &start{cancel: cancel, done: make(chan struct{})}, max(s.timeout(), minStartLimit), s.catalog
	s.start = begun
	h.changed(s)
	h.running.Go(func() {
		defer cancel(nil)
		defer close(begun.done)
		bounded, stop := context.WithTimeoutCause(ctx, limit, fmt.Errorf(`it did not answer within %s; if it is only slow, raise its "timeout"`, limit))
		defer stop()
		began := time.Now()
		if begun.link, begun.err = h.open(bounded, s, known, limit); begun.err != nil {
			begun.err = h.startFailure(s, begun.err)
			s.log.save()
		}
		h.conclude(s, begun, time.Since(began))
	})
	return begun
}

// open starts the server and lists its tools.
func (h *Hub) open(ctx context.Context, s *server, known *catalog, limit time.Duration) (*link, error) {
	s.log.restart()
	launched, err := h.prepare(ctx, s)
	if err != nil {
		return nil, err
	}
	l := &link{launched: launched, tools: newRefresher(), others: newRefresher()}
	options := launched.options
	options.ToolsChanged, options.OthersChanged = l.tools.request, l.others.request
	if known != nil {
		options.Known = known.Dialect
	}
	if l.session, err = wire.Connect(ctx, options); err != nil {
		return nil, err
	}
	if err := h.listTools(ctx, s, l.session); err != nil {
		l.session.Close()
		return nil, err
	}
	h.serve(s, l, limit)
	if known == nil {
		l.others.request()
		l.settle(ctx)
	}
	return l, nil
}

// settle waits briefly for the lists that are being renewed.
func (l *link) settle(ctx context.Context) {
	l.tools.awaitBriefly(ctx, l.session.Done())
	l.others.awaitBriefly(ctx, l.session.Done())
}

// serve keeps the catalog fresh until the link ends, and then cleans up.
func (h *Hub) serve(s *server, l *link, limit time.Duration) {
	var life context.Context
	life, l.close = context.WithCancel(h.life)
	h.running.Go(func() {
		var lists sync.WaitGroup
		lists.Go(func() {
			l.tools.serve(life, limit, func(ctx context.Context) error { return h.listTools(ctx, s, l.session) })
		})
		lists.Go(func() {
			l.others.serve(life, limit, func(ctx context.Context) error { return h.listOthers(ctx, s, l.session) })
		})
		select {
		case <-l.session.Done():
			h.lose(s, l, l.session.Err())
		case <-life.Done():
		}
		l.close()
		l.session.Close()
		lists.Wait()
		s.log.save()
	})
}

// conclude records the outcome of a start.
func (h *Hub) conclude(s *server, begun *start, took time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.start != begun || h.life.Err() != nil {
		if begun.link != nil {
			h.retire(s, begun.link)
		}
		return
	}
	s.start = nil
	defer h.changed(s)
	if begun.err != nil {
		s.failure, s.failures, s.failedAt = begun.err, s.failures+1, time.Now()
		h.options.Log.Warn("an MCP server is down and is skipped", "server", s.name, "error", begun.err)
		h.rememberSlow(s, took > time.Second)
		h.rest(s)
		return
	}
	if s.failure, s.failures = nil, 0; !begun.link.retired {
		s.link = begun.link
		h.rest(s)
	}
}

// lose gives up a link that broke, so that the next call starts anew and the model is told.
func (h *Hub) lose(s *server, l *link, why error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.link == l {
		h.options.Log.Warn("the connection to an MCP server ended", "server", s.name, "error", why)
		if s.used {
			s.lost = why
		}
	}
	h.retire(s, l)
}

// retire needs h.mu.
func (h *Hub) retire(s *server, l *link) {
	if l.retired = true; l.requests == 0 {
		l.close()
	}
	if s.link == l {
		s.link = nil
		h.changed(s)
	}
}

// stop needs h.mu. Requests that are running may finish.
func (h *Hub) stop(s *server) {
	if s.start != nil {
		s.start.cancel(errors.New("it was stopped, or its definition changed"))
		s.start = nil
		h.changed(s)
	}
	if s.link != nil {
		h.retire(s, s.link)
	}
}

// rest needs h.mu. It stops a server that no turn holds: at once if it was only listed, else after its idleTimeout.
func (h *Hub) rest(s *server) {
	if s.idleTimer != nil {
		s.idleTimer.Stop()
	}
	if s.holders > 0 {
		return
	} else if s.link == nil {
		s.used = s.used && s.start != nil
		return
	}
	idleLimit := time.Duration(*s.settings.IdleTimeout) * time.Second
	switch left := idleLimit - time.Since(s.restSince); {
	case s.used && idleLimit == 0:
	case s.used && left > 0:
		s.idleTimer = time.AfterFunc(left, func() {
			h.mu.Lock()
			defer h.mu.Unlock()
			h.rest(s)
		})
	default:
		s.used = false
		h.stop(s)
	}
}
