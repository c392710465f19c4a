package mcpbridge

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// listPatience is the longest wait for a list that a call does not depend on.
const listPatience = 2 * time.Second

// refresher lists something again when asked to, one run at a time, and at a pace that a babbling server cannot raise.
type refresher struct {
	wake chan struct{}

	mu sync.Mutex // guards both below
	// next has not begun. latest is the newest run that was asked for, begun or not.
	next, latest *refresh
}

type refresh struct {
	asked time.Time
	done  chan struct{}
	err   error
}

func newRefresher() *refresher { return &refresher{wake: make(chan struct{}, 1)} }

// request asks for a run that begins after now. It does not block.
func (r *refresher) request() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.next == nil {
		r.next = &refresh{asked: time.Now(), done: make(chan struct{})}
		r.latest = r.next
		r.wake <- struct{}{}
	}
}

// serve makes the runs until ctx ends, each within limit.
func (r *refresher) serve(ctx context.Context, limit time.Duration, list func(context.Context) error) {
	pace := rate.NewLimiter(5, 50)
	for {
		select {
		case <-r.wake:
		case <-ctx.Done():
			return
		}
		_ = pace.Wait(ctx) // a run after the end fails at once
		r.mu.Lock()
		run := r.next
		r.next = nil
		r.mu.Unlock()
		bounded, cancel := context.WithTimeout(ctx, limit)
		run.err = list(bounded)
		cancel()
		close(run.done)
	}
}

// await waits for the runs asked for so far, until ctx or gone ends, and returns the error of the last.
func (r *refresher) await(ctx context.Context, gone <-chan struct{}) error {
	run := r.newest()
	if run == nil {
		return nil
	}
	select {
	case <-run.done:
		return run.err
	case <-gone:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// awaitBriefly counts its patience from when the run was asked for, so that a list that hangs delays one call, not each.
func (r *refresher) awaitBriefly(ctx context.Context, gone <-chan struct{}) {
	if run := r.newest(); run != nil {
		ctx, cancel := context.WithDeadline(ctx, run.asked.Add(listPatience))
		defer cancel()
		_ = r.await(ctx, gone)
	}
}

func (r *refresher) newest() *refresh {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.latest
}
