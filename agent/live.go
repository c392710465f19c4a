package agent

import (
	"sync"
	"time"

	"pillion/internal/api"
	"pillion/internal/plain"
	"pillion/internal/secrets"
	"pillion/internal/store"
)

const (
	liveInterval = 50 * time.Millisecond
	// A flood must not drown the editor: it gets the newest liveChunk bytes an interval, and liveLimit in all.
	liveChunk = 8 << 10
	liveLimit = 512 << 10
)

// liveOutput shows a running call's output. A tool may write from any goroutine, also after its call has ended.
type liveOutput struct {
	user   User
	masker *secrets.Masker

	mu      sync.Mutex // guards all below
	delta   api.Delta  // has no EntryID while no call runs
	pending string
	sent    int
	timer   *time.Timer
}

func (l *liveOutput) open(step store.Step) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.delta, l.sent = api.Delta{TaskID: step.TaskID, EntryID: step.ID, Field: api.DeltaOutput}, 0
}

func (l *liveOutput) write(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.delta.EntryID == 0 || l.sent >= liveLimit {
		return
	}
	if l.pending += l.masker.Mask(text); len(l.pending) > liveChunk {
		l.pending = "…\n" + l.pending[len(l.pending)-liveChunk/2:]
	}
	if l.timer == nil {
		l.timer = time.AfterFunc(liveInterval, l.flush)
	}
}

func (l *liveOutput) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.pending != "" {
		l.delta.Text = plain.Prose(l.pending)
		if l.sent += len(l.pending); l.sent >= liveLimit {
			l.delta.Text += "\n… the rest follows when the call ends"
		}
		l.user.EntryGrew(l.delta)
	}
	l.pending, l.timer = "", nil
}

func (l *liveOutput) close() {
	l.flush()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.delta, l.pending = api.Delta{}, ""
}
