package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"pillion/internal/api"
	"pillion/internal/chat"
	"pillion/internal/plain"
	"pillion/internal/store"
)

const (
	// maxOverflows bounds the tries to fit a window whose size had to be guessed.
	maxOverflows = 5
	// saveInterval is the most of a streaming reply that the death of the process can cost.
	saveInterval = time.Second
)

// nextReply gets and stores the model's next message, and condenses the history first where it must.
func (r *runner) nextReply(ctx context.Context) (store.Step, error) {
	for overflows := 0; ; overflows++ {
		request, err := r.prepare(ctx)
		if err != nil {
			return store.Step{}, err
		}
		if request, err = r.fit(ctx, request, overflows > 0); err != nil {
			return store.Step{}, err
		}
		reply, err := r.stream(ctx, request)
		if !errors.Is(err, chat.ErrOverflow) || overflows == maxOverflows {
			return reply, err
		}
		r.overflowed(ctx, request, overflows)
	}
}

func (r *runner) stream(ctx context.Context, request chat.Request) (store.Step, error) {
	r.task.setActivity("Waiting for the model")
	draft := &draft{runner: r}
	draft.reset()
	reply, err := r.endpoint.client.Stream(ctx, request, draft)
	if err != nil {
		spent := r.task.update(func(task *store.Task) { task.Usage = task.Usage.Add(reply.Usage) })
		return store.Step{}, errors.Join(err, cmp.Or(draft.abandon(), spent))
	}
	step, err := draft.complete(reply.Message)
	if err != nil {
		return step, err
	}
	if err := r.account(request, reply); err != nil {
		return step, err
	}
	switch {
	case reply.Truncated:
		err = r.notice("The reply was cut off at the model's output limit. Say \"continue\" for the rest.")
	case step.Text == "" && len(step.Calls) == 0:
		err = r.notice("The model ended its turn without saying anything.")
	}
	return step, err
}

// draft is a reply while it streams. It becomes a step with its first words.
type draft struct {
	runner          *runner
	step            store.Step
	text, reasoning *field
	saved           time.Time
	// err is the first failure to store.
	err error
}

// field is one streaming text, behind a writer that masks across the ends of chunks.
type field struct {
	draft  *draft
	name   api.DeltaField
	masked io.WriteCloser
	shown  strings.Builder
}

func (d *draft) reset() {
	d.text, d.reasoning = &field{draft: d, name: api.DeltaText}, &field{draft: d, name: api.DeltaReasoning}
	d.text.masked, d.reasoning.masked = d.runner.Vault.Masker().Writer(d.text), d.runner.Vault.Masker().Writer(d.reasoning)
}

func (d *draft) Text(delta string)      { _, _ = io.WriteString(d.text.masked, delta) }
func (d *draft) Reasoning(delta string) { _, _ = io.WriteString(d.reasoning.masked, delta) }

func (d *draft) Retrying(notice string) {
	if d.reset(); d.step.ID != 0 {
		d.err = errors.Join(d.err, d.abandon())
		d.step = store.Step{}
	}
	d.err = errors.Join(d.err, d.runner.notice(notice))
}

func (f *field) Write(chunk []byte) (int, error) {
	d, r := f.draft, f.draft.runner
	if d.step.ID == 0 && d.err == nil {
		d.step, d.saved = store.Step{Kind: api.EntryAssistant, Streaming: true}, time.Now()
		d.err = r.record(&d.step)
	}
	if d.err != nil || len(chunk) == 0 {
		return len(chunk), nil
	}
	f.shown.Write(chunk)
	r.user.EntryGrew(api.Delta{TaskID: r.task.id, EntryID: d.step.ID, Field: f.name, Text: plain.Prose(string(chunk))})
	if time.Since(d.saved) > saveInterval {
		d.err, d.saved = r.Store.UpdateStep(d.soFar()), time.Now()
	}
	return len(chunk), nil
}

func (d *draft) soFar() store.Step {
	step := d.step
	step.Text, step.Reasoning = d.text.shown.String(), d.reasoning.shown.String()
	return step
}

// abandon keeps what the user has seen of a reply that will not end.
func (d *draft) abandon() error {
	if d.step.ID == 0 {
		return d.err
	}
	step := d.soFar()
	step.Streaming = false
	return d.runner.revise(step)
}

func (d *draft) complete(message chat.Message) (store.Step, error) {
	r, step := d.runner, d.step
	step.Kind, step.Streaming = api.EntryAssistant, false
	step.Text, step.Reasoning, step.Calls, step.Opaque = r.mask(message.Text), r.mask(message.Reasoning), message.Calls, message.Opaque
	for i := range step.Calls {
		// A model that has pieced a secret together gets to use the mask.
		step.Calls[i].Arguments = r.mask(step.Calls[i].Arguments)
	}
	if d.err != nil {
		return step, fmt.Errorf("cannot keep the reply: %w", d.err)
	}
	if step.ID != 0 {
		return step, r.revise(step)
	}
	err := r.record(&step)
	return step, err
}
